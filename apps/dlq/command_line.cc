#include "command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace nixie::dlq {
namespace {

// Lists the commands before the many flags of the form that has none.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* app, std::string name) const override {
    return Formatter::make_usage(app, std::move(name)) + Formatter::make_subcommands(app, CLI::AppFormatMode::Normal);
  }
  std::string make_subcommands(const CLI::App* /*app*/, CLI::AppFormatMode /*mode*/) const override { return ""; }
};

// Every command has every flag, so that one which does not apply can be refused in plain words.
void declare(CLI::App& app, const CommandInfo& info) {
  app.footer(fmt::format("Examples:\n{}", info.examples));
  app.allow_extras();
  if (!info.operand.empty()) app.add_option(std::string(info.operand))->description(std::string(info.operand_help));
  for (const Flag& flag : flags()) {
    const std::string names = fmt::format("{}--{}", flag.aliases, flag.name);
    CLI::Option* option = flag.value.empty() ? app.add_flag(names) : app.add_option(names);
    option->description(std::string(flag.help))->type_name(std::string(flag.value));
    if (!flag.applies_to(info.command)) option->group("");
  }
}

Fallible<> refuse_extras(const CLI::App& app, Command command) {
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    const bool is_flag = extra.starts_with('-');
    if (!is_flag && command != Command::bare) return failure("\"{}\" is one argument too many", extra);
    std::vector<std::string> known;
    for (const CommandInfo& info : commands().subspan(1)) known.emplace_back(info.name);
    return failure("there is no {} {}{}", is_flag ? "flag" : "command", extra,
                   suggestion(extra, is_flag ? flag_names("--") : known));
  }
  return {};
}

Fallible<> collect(const CLI::App& app, Arguments& arguments) {
  NIXIE_TRY(refuse_extras(app, arguments.command));
  for (const Flag& flag : flags()) {
    const CLI::Option& option = *app.get_option(fmt::format("--{}", flag.name));
    if (option.empty()) continue;
    if (!flag.applies_to(arguments.command)) {
      const std::string_view name = arguments.command == Command::bare ? "" : info_of(arguments.command).name;
      return failure("--{} does not apply to `dlq{}{}`", flag.name, name.empty() ? "" : " ", name);
    }
    if (option.count() > 1 || !arguments.values.emplace(flag.name, option.results().front()).second) {
      return failure("--{} is given twice", flag.name);
    }
  }
  return {};
}

}  // namespace

Fallible<std::optional<Arguments>> parse_command_line(int argc, const char* const* argv) {
  CLI::App app(std::string(info_of(Command::bare).summary), "dlq");
  app.formatter(std::make_shared<HelpFormatter>());
  app.get_formatter()->column_width(44);
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "dlq " NIXIE_VERSION);
  for (const CommandInfo& info : commands().subspan(1)) {
    declare(*app.add_subcommand(std::string(info.name), std::string(info.summary)), info);
  }
  declare(app, info_of(Command::bare));
  std::vector<const char*> words(argv, argv + argc);
  if (argc > 1 && std::string_view(argv[1]) == "help") {
    words.erase(words.begin() + 1);
    words.push_back("--help");
  }
  try {
    app.parse(argc, words.data());
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) return failure("{}", error.what());
    app.exit(error);
    return std::nullopt;
  }

  Arguments arguments;
  for (const CommandInfo& info : commands().subspan(1)) {
    const CLI::App& subcommand = *app.get_subcommand(std::string(info.name));
    if (!subcommand.parsed()) continue;
    arguments.command = info.command;
    NIXIE_TRY(collect(subcommand, arguments));
    const CLI::Option* operand = subcommand.get_option_no_throw(std::string(info.operand));
    if (!info.operand.empty() && !operand->empty()) arguments.values["target"] = operand->results().front();
  }
  NIXIE_TRY(collect(app, arguments));
  return arguments;
}

}  // namespace nixie::dlq
