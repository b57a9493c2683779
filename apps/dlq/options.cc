#include "options.h"

#include "base/text.h"
#include "client/endpoint.h"
#include "redrive/rate_control.h"

namespace nixie::dlq {
namespace {

using namespace std::chrono_literals;
using Role = redrive::Target::Role;

// Reads typed values, and remembers the first that is wrong.
class Reader {
 public:
  explicit Reader(const Arguments& arguments) : arguments_(arguments) {}

  bool is_on(std::string_view name) {
    return read<bool>(name, parse_boolean(arguments_.get(name)), false, true, "true or false").value_or(false);
  }

  std::optional<std::int64_t> integer(std::string_view name, std::int64_t least, std::int64_t most) {
    const std::string range =
        most == INT64_MAX ? fmt::format("of {} or more", least) : fmt::format("from {} to {}", least, most);
    return read(name, parse_integer(arguments_.get(name)), least, most, "a whole number " + range);
  }

  std::optional<double> positive(std::string_view name) {
    return read(name, parse_real(arguments_.get(name)), 0.001, 1e9, "a number from 0.001 to 1000000000");
  }

  // A bare number is seconds.
  std::optional<Duration> duration(std::string_view name, Duration least, Duration most, std::string_view wanted) {
    const std::string text = arguments_.get(name);
    return read(name, parse_duration(parse_integer(text) ? text + "s" : text), least, most, wanted);
  }

  std::shared_ptr<redrive::Expression> expression(std::string_view name) {
    if (!arguments_.has(name)) return nullptr;
    auto compiled = redrive::Expression::compile(arguments_.get(name));
    if (!compiled && result) result = failure("--{} is not valid jq: {}", name, compiled.error().message);
    return compiled.value_or(nullptr);
  }

  Fallible<> result;

 private:
  template <class T>
  std::optional<T> read(std::string_view name, std::optional<T> value, T least, T most, std::string_view wanted) {
    if (!arguments_.has(name)) return std::nullopt;
    if (value && *value >= least && *value <= most) return value;
    if (result) result = failure("--{} needs {}, not \"{}\"", name, wanted, arguments_.get(name));
    return std::nullopt;
  }

  const Arguments& arguments_;
};

// The form with no subcommand is another spelling of show, drain and redrive.
Fallible<> choose_command(Options& options, Reader& read) {
  const Arguments& arguments = options.arguments;
  options.command = arguments.command;
  options.bare = arguments.command == Command::bare;
  if (!options.bare) return {};
  options.command = read.is_on("drain") && !arguments.has("from-file") ? Command::drain : Command::show;
  if (read.is_on("redrive")) options.command = Command::redrive;
  for (const char* name : {"edit", "to"}) {
    if (arguments.has(name) && options.command != Command::redrive) return failure("--{} needs --redrive", name);
  }
  if (arguments.has("out") && options.command != Command::drain) return failure("--out needs --drain, and a queue");
  return {};
}

Fallible<> choose_target(Options& options) {
  const Arguments& arguments = options.arguments;
  if (options.command == Command::setup) {
    options.target = arguments.get("target");
    const bool only_dlq = arguments.has("dlq") && !arguments.has("max-receives");
    return options.target.empty() && !only_dlq ? failure("name the queue: dlq setup QUEUE") : Fallible<>();
  }
  for (const auto& [name, role] : {std::pair("target", Role::either),
                                   {"dlq", Role::dlq},
                                   {"queue-url", Role::source},
                                   {"function-name", Role::function}}) {
    if (!arguments.has(name)) continue;
    if (role == Role::source && arguments.has("function-name")) continue;  // as in @cumulusds/dlq
    if (!options.target.empty()) return failure("give only one of TARGET, --dlq, --queue-url and --function-name");
    options.target = arguments.get(name);
    options.role = role;
  }
  if (options.command == Command::restore && options.from_file.empty()) return failure("restore needs --from-file");
  const bool optional = !find_flag("queue-url")->applies_to(options.command) ||
                        (!options.from_file.empty() && (options.only_looks() || !options.to.empty()));
  if (options.target.empty() && !optional)
    return failure("name a dead-letter queue, its source queue or --function-name; `dlq ls` lists them");
  return {};
}

std::string journal_folder(const Arguments& arguments) {
  if (arguments.has("journal")) return arguments.get("journal");
  const std::string state = client::process_environment("XDG_STATE_HOME");
  const std::string home = client::process_environment("HOME");
  if (state.starts_with('/')) return state + "/dlq";
  return home.empty() ? "" : home + "/.local/state/dlq";
}

}  // namespace

Fallible<Options> check_arguments(const Arguments& arguments) {
  // An unset shell variable must not turn a filter into no filter.
  for (const auto& [name, value] : arguments.values) {
    if (value.empty()) return failure("{}{} is empty", name == "target" ? "the " : "--", name);
  }
  Options options{.arguments = arguments,
                  .from_file = arguments.get("from-file"),
                  .to = arguments.get("to"),
                  .out = arguments.get("out"),
                  .log_prefix = arguments.get("log"),
                  .journal_folder = journal_folder(arguments),
                  .skip_text = arguments.get("inverted-match"),
                  .settings = {arguments.get("profile"), arguments.get("region"), arguments.get("endpoint-url")}};
  Reader read(arguments);
  NIXIE_TRY(choose_command(options, read));
  NIXIE_TRY(choose_target(options));
  if (options.out == "-") options.out.clear();
  const auto url = client::Url::parse(options.target.empty() ? options.to : options.target);
  if (url && !url->aws_region()) options.settings.fallback_endpoint = url->origin();

  constexpr double unlimited = redrive::RateControl::unlimited;
  options.dry_run = read.is_on("dry-run");
  options.force = read.is_on("force");
  options.json = read.is_on("json");
  options.plain_sqs = read.is_on("plain-sqs");
  options.limit = read.integer("limit", 1, INT64_MAX).value_or(INT64_MAX);
  options.rate = read.positive("rate").value_or(options.sends() ? 10 : unlimited);
  options.max_rate = read.positive("max-rate").value_or(unlimited);
  // A project's rates protect its consumers, which a look or a drain does not reach.
  if (options.dry_run || (!options.sends() && arguments.defaulted.contains("rate"))) options.rate = unlimited;
  if (options.dry_run || (!options.sends() && arguments.defaulted.contains("max-rate"))) options.max_rate = unlimited;
  if (const auto seconds = read.positive("time"); seconds || options.bare) {
    options.time = Duration(static_cast<std::int64_t>(seconds.value_or(1000) * 1000));
  }
  const Duration lease = read.duration("lease", 1s, 1h, "a duration from 1s to 1h").value_or(30s);
  options.lease = std::chrono::ceil<std::chrono::seconds>(lease);
  options.indent = static_cast<int>(read.integer("space", 0, 10).value_or(0));
  constexpr std::string_view wait = "a duration like 500ms, 30s or 15m, up to 14d";
  options.backoff.base = read.duration("base", 1ms, 14 * 24h, wait).value_or(30s);
  options.backoff.cap =
      read.duration("cap", 1ms, 14 * 24h, wait).value_or(std::max<Duration>(15min, options.backoff.base));
  options.attempts = static_cast<std::uint32_t>(read.integer("attempts", 1, 1000).value_or(3));
  options.max_receives = read.integer("max-receives", 1, 1000);
  options.where = read.expression("where");
  options.edit = read.expression("edit");
  NIXIE_TRY(read.result);
  if (const auto sound = options.where ? options.where->check_as_selection() : Fallible<>(); !sound) {
    return failure("--where {}", sound.error().message);
  }
  if (!options.out.empty() && options.indent > 0)
    return failure("--out saves one message a line, so --space does not apply");
  if (arguments.has("base") && options.backoff.cap < options.backoff.base) return failure("--cap is less than --base");
  return options;
}

}  // namespace nixie::dlq
