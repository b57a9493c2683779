// The ratios against the fastest peer, as an SVG. Bars start at 1 on a logarithmic axis, so half as fast is as long
// as twice as fast.
const [width, labelsEnd, plotStart, plotEnd, top, rowHeight] = [880, 350, 365, 800, 84, 20];

// It paints its own background, because a page's theme need not be the system's.
const style = `
  svg { font: 12px system-ui, sans-serif; --paper: #fff; --ink: #1f2328; --grid: #d8dee4; --met: #1f6fbf; --missed: #c9560c }
  @media (prefers-color-scheme: dark) {
    svg { --paper: #0d1117; --ink: #e6edf3; --grid: #30363d; --met: #4d9fef; --missed: #f0883e }
  }
  text { fill: var(--ink) }
  .paper { fill: var(--paper) }
  .met { fill: var(--met) }
  .missed { fill: var(--missed) }
  .grid { stroke: var(--grid) }
  .level { stroke: var(--ink) }
  .target { stroke: var(--ink); stroke-width: 2 }
`;

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const numberOf = (text) => Number(text.replaceAll(/[,×]/g, ""));

function element(name, attributes, text) {
  const list = Object.entries(attributes).map(([key, value]) => ` ${key}="${value}"`);
  return `<${name}${list.join("")}${text === undefined ? "/>" : `>${escaped(text)}</${name}>`}`;
}

const upright = (kind, x, y1, y2) => element("line", { class: kind, x1: x, x2: x, y1, y2 });

// `rows` have the table's fields.
export function chartOf(rows) {
  const shown = rows.filter(({ Ratio }) => Ratio.endsWith("×"));
  const powers = shown.map(({ Ratio }) => Math.log2(numberOf(Ratio)));
  // A longer bar is cut off, so that it does not flatten the rest.
  const [low, high] = [Math.floor(Math.min(-1, ...powers)), Math.min(5, Math.ceil(Math.max(3, ...powers)))];
  const xOf = (power) => Math.round(plotStart + ((Math.min(power, high) - low) / (high - low)) * (plotEnd - plotStart));
  const bottom = top + shown.length * rowHeight;
  const title = "Nixie's speed, as a multiple of the fastest peer's";

  const key = [
    element("text", { x: 16, y: 26, "font-size": 15, "font-weight": 600 }, title),
    element("rect", { class: "met", x: 16, y: 39, width: 12, height: 12 }),
    element("text", { x: 34, y: 49 }, "Targets met"),
    element("rect", { class: "missed", x: 126, y: 39, width: 12, height: 12 }),
    element("text", { x: 144, y: 49 }, "A target missed"),
    upright("target", 262, 37, 53),
    element("text", { x: 272, y: 49 }, "The target, where it is above 1×"),
  ];
  const axis = Array.from({ length: high - low + 1 }, (_, index) => low + index).flatMap((power) => [
    upright(power === 0 ? "level" : "grid", xOf(power), top - 4, bottom),
    element(
      "text",
      { x: xOf(power), y: top - 10, "text-anchor": "middle" },
      `${power < 0 ? `1/${2 ** -power}` : 2 ** power}×`,
    ),
  ]);
  const bars = shown.flatMap(({ Figure, Ratio, Target, Met }, index) => {
    const y = top + index * rowHeight;
    const [left, right] = [xOf(0), xOf(powers[index])].sort((a, b) => a - b);
    const target = numberOf(Target.match(/[\d.]+×/)[0]);
    return [
      element("text", { x: labelsEnd, y: y + 14, "text-anchor": "end" }, Figure),
      element("rect", { class: Met === "yes" ? "met" : "missed", x: left, y: y + 4, width: right - left, height: 12 }),
      ...(target > 1 ? [upright("target", xOf(Math.log2(target)), y + 2, y + 18)] : []),
      element("text", { x: width - 16, y: y + 14, "text-anchor": "end" }, Ratio),
    ];
  });

  const height = bottom + 14;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    element("title", {}, title),
    element("style", {}, style),
    element("rect", { class: "paper", width, height, rx: 6 }),
    ...key,
    ...axis,
    ...bars,
    "</svg>\n",
  ].join("\n");
}
