#include "completion.h"

#include <fmt/core.h>

#include "flags.h"

namespace nixie::dlq {

namespace {

std::string flag_words(Command command) {
  std::string words = "--help";
  for (const Flag& flag : flags()) {
    if (flag.applies_to(command)) words += fmt::format(" --{}", flag.name);
  }
  return words;
}

std::string bash_script() {
  std::string names;
  std::string cases;
  for (const CommandInfo& info : commands().subspan(1)) {
    names += fmt::format("{} ", info.name);
    const std::string words = info.command == Command::completion ? "bash zsh fish" : flag_words(info.command);
    cases += fmt::format("      {}) words='{}'; break ;;\n", info.name, words);
  }
  return fmt::format(R"(_dlq() {{
  local word words='{}{}'
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $word in
{}    esac
  done
  case ${{COMP_WORDS[COMP_CWORD-1]}} in -i | --from-file | --out | --config | --journal) return ;; esac
  COMPREPLY=($(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _dlq dlq
)",
                     names, flag_words(Command::bare), cases);
}

std::string fish_script() {
  std::string script;
  for (const CommandInfo& info : commands()) {
    const std::string when = info.command == Command::bare ? "__fish_use_subcommand"
                                                           : fmt::format("'__fish_seen_subcommand_from {}'", info.name);
    if (info.command != Command::bare) {
      script += fmt::format("complete -c dlq -f -n __fish_use_subcommand -a {} -d \"{}\"\n", info.name, info.summary);
    }
    for (const Flag& flag : flags()) {
      if (!flag.applies_to(info.command)) continue;
      script += fmt::format("complete -c dlq -n {} -l {}{}\n", when, flag.name, flag.value.empty() ? "" : " -r");
    }
  }
  return script;
}

}  // namespace

std::string completion_script(std::string_view shell) {
  if (shell == "bash") return bash_script();
  if (shell == "zsh") return "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" + bash_script();
  return shell == "fish" ? fish_script() : "";
}

}  // namespace nixie::dlq
