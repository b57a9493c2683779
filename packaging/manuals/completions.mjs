/**
 * @typedef {import("./help.mjs").Command} Command
 * @typedef {import("./help.mjs").Program} Program
 */

/** @type {(value: string) => boolean} */
const isPath = (value) => ["FILE", "DIR", "FOLDER"].includes(value);

/** @type {(text: string) => string} */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @type {(command: Command) => string[]} */
const longNames = ({ flags }) => flags.map(({ names }) => names[names.length - 1]);

/** @type {(program: Program) => string} */
export function bashCompletion(program) {
  const { name, commands } = program;
  const valued = [program, ...commands].flatMap(({ flags }) => flags.filter(({ value }) => value));
  return `_${name}() {
  local words=${quoted(longNames(program).join(" "))}
  ((COMP_CWORD > 1)) || words+=${quoted(commands.map((command) => ` ${command.name}`).join(""))}
  case \${COMP_WORDS[1]} in
${commands.map((command) => `    ${command.name}) words=${quoted(longNames(command).join(" "))} ;;`).join("\n")}
  esac
  case $3 in ${[...new Set(valued.flatMap(({ names }) => names))].join(" | ")}) return ;; esac
  COMPREPLY=($(compgen -W "$words" -- "$2"))
}
complete -o default -F _${name} ${name}
`;
}

/** @type {(program: Program) => string} */
export function fishCompletion(program) {
  /** @type {(when: string, rest: string, help: string) => string} */
  const line = (when, rest, help) => `complete -c ${program.name} -n ${quoted(when)} ${rest} -d ${quoted(help)}\n`;
  /** @type {(command: Command, when: string) => string[]} */
  const flagLines = ({ flags }, when) =>
    flags.map(({ names, value, help }) =>
      line(when, `-l ${names[names.length - 1].slice(2)}${value && (isPath(value) ? " -r" : " -x")}`, help),
    );
  const names = program.commands.map(({ name }) => name);
  return [
    ...flagLines(program, `not __fish_seen_subcommand_from ${names.join(" ")}`),
    ...program.commands.flatMap((command) => [
      line("__fish_is_first_arg", `-f -a ${command.name}`, command.summary),
      ...flagLines(command, `__fish_seen_subcommand_from ${command.name}`),
    ]),
  ].join("");
}

/** @type {(command: Command, ...more: string[]) => string} */
function zshArguments({ flags, operands }, ...more) {
  /** @type {(value: string) => string} */
  const argument = (value) => `:${value.replaceAll(":", "\\:")}:${isPath(value) ? "_files" : "()"}`;
  const specs = [
    ...flags.flatMap(({ names, value, help }) =>
      names.map((name) => `${name}[${help.replace(/[[\]\\]/g, "\\$&")}]${value && argument(value)}`),
    ),
    ...operands.map(({ name }) => argument(name)),
  ];
  return ["_arguments", ...[...specs, ...more].map(quoted)].join(" \\\n      ");
}

/**
 * A file for zsh's function path.
 * @type {(program: Program) => string}
 */
export function zshCompletion(program) {
  const { name, commands } = program;
  const branch = (/** @type {Command} */ command) =>
    `  ${command.name})\n    shift words\n    ((CURRENT--))\n    ${zshArguments(command)} ;;\n`;
  return `#compdef ${name}
local -a subcommands=(${commands.map((command) => `\n  ${quoted(`${command.name}:${command.summary}`)}`).join("")}
)
case \${\${words[1,CURRENT-1]}[2]} in
${commands.map(branch).join("")}  *)
    ${zshArguments(program, "1: :{((CURRENT == 2)) && _describe command subcommands}")} ;;
esac
`;
}
