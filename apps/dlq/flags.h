#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The commands and flags, from which the parser, the help, the completions and dlq.yaml's keys are all made.
namespace nixie::dlq {

// `bare` is the form with no subcommand.
enum class Command : std::uint8_t { bare, ls, show, why, redrive, drain, restore, replay, doctor, setup, completion };

struct CommandInfo {
  Command command;
  std::string_view name;
  std::string_view summary;
  std::string_view operand;  // empty if it takes none
  std::string_view operand_help;
  std::string_view examples;
};

struct Flag {
  std::string_view name;
  std::string_view aliases;  // with their dashes, each followed by a comma
  std::string_view value;    // empty for a switch
  unsigned commands;         // a bit for each
  std::string_view help;

  [[nodiscard]] bool applies_to(Command command) const { return (commands >> static_cast<unsigned>(command) & 1) != 0; }
};

// The bare form is the first.
[[nodiscard]] std::span<const CommandInfo> commands();
[[nodiscard]] const CommandInfo& info_of(Command command);
[[nodiscard]] std::span<const Flag> flags();

// Whether a command sends messages on, and whether it leaves them as they are. The bare form does neither itself.
[[nodiscard]] bool sends(Command command);
[[nodiscard]] bool only_looks(Command command);

// Null if there is none.
[[nodiscard]] const Flag* find_flag(std::string_view name);

[[nodiscard]] std::vector<std::string> flag_names(std::string_view prefix);

// "; did you mean X?", or nothing.
[[nodiscard]] std::string suggestion(std::string_view word, const std::vector<std::string>& known);

// What the user gave, by flag name. The operand is "target", and a switch that is on is "true".
struct Arguments {
  Command command = Command::bare;
  std::map<std::string, std::string, std::less<>> values;
  std::set<std::string> defaulted;  // the names that dlq.yaml gave

  [[nodiscard]] bool has(std::string_view name) const { return values.contains(name); }
  [[nodiscard]] std::string get(std::string_view name) const { return has(name) ? values.find(name)->second : ""; }
};

}  // namespace nixie::dlq
