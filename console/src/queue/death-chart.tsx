import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Summary } from "../api/messages";
import { counted, dateAndTime } from "../lib/format";
import { useStore } from "../lib/store";
import { theme } from "../lib/theme";

const shortNumbers = new Intl.NumberFormat("en-US", { notation: "compact" });

function tickFormat(stepSeconds: number): Intl.DateTimeFormatOptions {
  if (stepSeconds >= 86_400) return { month: "short", day: "numeric" };
  return { timeStyle: stepSeconds >= 60 ? "short" : "medium" };
}

export function DeathChart({ timeline }: { timeline: NonNullable<Summary["timeline"]> }) {
  const { start, step, counts } = timeline;
  const box = useRef<HTMLDivElement>(null);
  const [pointedAt, setPointedAt] = useState<number>();
  const colours = useStore(theme);

  useLayoutEffect(() => {
    const element = box.current!;
    // A canvas cannot read the style sheet's variables, so the element lends it three colours.
    const { color, caretColor, outlineColor, fontFamily } = getComputedStyle(element);
    const axis = { stroke: color, font: `11px ${fontFamily}`, ticks: { show: false } };
    const size = () => ({ width: element.clientWidth, height: element.clientHeight });
    const plot = new uPlot(
      {
        ...size(),
        padding: [8, 20, 0, 0],
        legend: { show: false },
        cursor: { y: false, points: { show: false }, drag: { x: false } },
        hooks: { setCursor: [({ cursor }) => setPointedAt(cursor.idx ?? undefined)] },
        scales: {
          x: { range: [start / 1000, (start + counts.length * step) / 1000] },
          y: { range: [0, Math.max(...counts) * 1.1] },
        },
        axes: [
          {
            ...axis,
            size: 26,
            space: 80,
            grid: { show: false },
            values: (_plot, ticks, _axis, _space, stepSeconds) =>
              ticks.map((tick) => new Date(tick * 1000).toLocaleString(undefined, tickFormat(stepSeconds))),
          },
          {
            ...axis,
            size: 44,
            grid: { stroke: outlineColor, width: 1 },
            values: (_plot, ticks) => ticks.map((tick) => (Number.isInteger(tick) ? shortNumbers.format(tick) : "")),
          },
        ],
        series: [
          {},
          { fill: caretColor, width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.75] }) },
        ],
      },
      [counts.map((_, index) => (start + (index + 0.5) * step) / 1000), counts],
      element,
    );
    const observer = new ResizeObserver(() => plot.setSize(size()));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [start, step, counts, colours]);

  const total = counts.reduce((sum, count) => sum + count, 0);
  return (
    <div class="chart" role="img" aria-label={`${counted(total, "death")} since ${dateAndTime(start)}`}>
      <div class="plot" ref={box} />
      {pointedAt !== undefined && (
        <span class="readout">
          <b>{counted(counts[pointedAt] ?? 0, "death")}</b> {dateAndTime(start + pointedAt * step)}
        </span>
      )}
    </div>
  );
}
