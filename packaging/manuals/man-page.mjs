/** @typedef {import("./help.mjs").Command} Command */

/** @type {(text: string) => string} */
function roff(text) {
  /** @type {Record<string, string>} */
  const escapes = { "\\": "\\e", "-": "\\-", "'": "\\(aq", '"': "\\(dq", "`": "\\(ga", "~": "\\(ti", "^": "\\(ha" };
  return text.replace(/[\\\-'"`~^]/g, (character) => escapes[character]).replace(/^\./, "\\&.");
}

/** @type {(command: Command) => string[]} */
function argumentLines({ operands, flags }) {
  const rows = [
    ...operands.map(({ name, help }) => [`\\fI${name}\\fR`, help]),
    ...flags.map(({ names, value, help }) => [
      names.map((name) => `\\fB${roff(name)}\\fR`).join(", ") + (value && ` \\fI${value}\\fR`),
      help,
    ]),
  ];
  return rows.flatMap(([term, help]) => [".TP", term, roff(help)]);
}

/** @type {(command: Command) => string[]} */
function closingLines({ examples, notes }) {
  return [
    ...(examples.length > 0 ? [".PP", "Examples:", ".IP", ".EX", ...examples.map(roff), ".EE"] : []),
    ...notes.flatMap((note) => [".PP", roff(note)]),
  ];
}

/**
 * One page for a program and all its commands. `ending` is roff, for what --help does not say.
 * @type {(program: import("./help.mjs").Program, date: string, ending: string) => string}
 */
export function manPage(program, date, ending) {
  // A flag that OPTIONS describes is only named in the section of a command.
  const described = new Set(program.flags.map((flag) => JSON.stringify(flag)));
  return [
    `.TH ${program.name.toUpperCase()} 1 ${date} "${program.version}" "Nixie Manual"`,
    ".ad l",
    ".SH NAME",
    `${program.name} \\- ${roff(program.summary.replace(/^./, (first) => first.toLowerCase()).replace(/\.$/, ""))}`,
    ".SH SYNOPSIS",
    ".nf",
    ...[program, ...program.commands].map(({ usage }) => roff(usage)),
    ".fi",
    ".SH OPTIONS",
    ...argumentLines(program),
    ...closingLines(program),
    ".SH COMMANDS",
    ...program.commands.flatMap((command) => {
      const shared = command.flags.filter((flag) => described.has(JSON.stringify(flag)));
      const own = command.flags.filter((flag) => !shared.includes(flag));
      return [
        `.SS ${program.name} ${command.name}`,
        roff(command.summary.replace(/\.?$/, ".")),
        ...argumentLines({ ...command, flags: own }),
        ".PP",
        `As under OPTIONS: ${shared.map(({ names }) => `\\%\\fB${roff(names[names.length - 1])}\\fR`).join(", ")}.`,
        ...closingLines(command),
      ];
    }),
    ending,
  ].join("\n");
}
