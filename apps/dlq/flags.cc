#include "flags.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "redrive/wording.h"

namespace nixie::dlq {
namespace {

using enum Command;

template <class... Commands>
constexpr unsigned in(Commands... commands) {
  return ((1U << static_cast<unsigned>(commands)) | ...);
}

// Every command but `completion` is in `all`, and one that handles messages is in `reading`.
constexpr unsigned looking = in(show, why);
constexpr unsigned sending = in(bare, redrive, restore, replay);
constexpr unsigned reading = looking | sending | in(drain);
constexpr unsigned receiving = reading & ~in(restore);
constexpr unsigned all = reading | in(ls, doctor, setup);

constexpr std::string_view target_help = "Name, URL or ARN of a DLQ, or of a source queue for its own dead letters";

// clang-format off
constexpr auto command_table = std::to_array<CommandInfo>({
    {bare, "dlq", "Explain, fix and redrive dead letters on any SQS.", "", "",
     "  dlq ls\n"
     "  dlq why orders-dlq\n"
     "  dlq redrive orders-dlq --where '.body.mode == \"bad\"' --edit '.body.mode = \"good\"' --dry-run\n"
     "  dlq --queue-url URL --redrive     (no subcommand: the flags of @cumulusds/dlq)\n\n"
     "Exit status: 0 all done, 1 usage, 2 error, 3 incomplete."},
    {ls, "ls", "List the region's DLQs, with their depths and sources", "", "",
     "  dlq ls --region eu-west-1"},
    {show, "show", "Print dead letters as JSON lines, and leave them available", "TARGET", target_help,
     "  dlq show orders-dlq --limit 3 --space 2\n"
     "  dlq show orders --where '.body.tenant == \"acme\"'"},
    {why, "why", "Group dead letters by cause", "TARGET", target_help,
     "  dlq why orders-dlq\n"
     "  dlq why --from-file saved.jsonl --json"},
    {redrive, "redrive", "Send dead letters back where they came from, then delete them", "TARGET", target_help,
     "  dlq redrive orders-dlq --rate 200\n"
     "  dlq redrive orders-dlq --where '.body.mode == \"bad\"' --edit '.body.mode = \"good\"' --dry-run\n"
     "  dlq redrive --function-name mailer --log logs/\n"
     "  dlq redrive --from-file saved.jsonl --to orders-staging"},
    {drain, "drain", "Save dead letters, then delete them", "TARGET", target_help,
     "  dlq drain orders-dlq --out saved.jsonl"},
    {restore, "restore", "Put saved messages back in the DLQ", "TARGET", target_help,
     "  dlq restore orders-dlq --from-file saved.jsonl"},
    {replay, "replay", "Keep returning dead letters, with exponential backoff", "TARGET", target_help,
     "  dlq replay orders-dlq --base 30s --cap 15m --attempts 3"},
    {doctor, "doctor", "Find mistakes in the region's dead-letter settings", "", "",
     "  dlq doctor --json"},
    {setup, "setup", "Create or complete a queue, its DLQ and its redrive policy", "QUEUE", "The source queue",
     "  dlq setup orders --notify oncall@example.com\n"
     "  dlq setup billing --dlq shared-dlq --max-receives 3"},
    {completion, "completion", "Print a completion script", "SHELL", "bash, zsh or fish",
     "  source <(dlq completion bash)\n"
     "  dlq completion fish | source"},
});

constexpr auto flag_table = std::to_array<Flag>({
    {"dlq", "", "QUEUE", reading | in(setup), "The dead-letter queue"},
    {"queue-url", "-q,--queue,", "QUEUE", reading, "The source queue; its DLQ comes from its redrive policy"},
    {"function-name", "-f,--fun,", "NAME", reading, "A function, version or alias, for its own dead letters"},
    {"from-file", "-i,--fromFile,", "FILE", looking | in(bare, redrive, restore), "Take messages from a file, or - for standard input, and delete nothing"},
    {"where", "", "JQ", reading, "Select from {id, body, attributes, source, group, receives, sent, error}"},
    {"inverted-match", "-v,--invertedMatch,", "TEXT", reading, "Skip messages that contain the text"},
    {"edit", "", "JQ", sending, "Rewrite .body and .attributes"},
    {"to", "", "DESTINATION", sending & ~in(restore), "Send to this queue, topic ARN or function:NAME, and not to each message's source"},
    {"out", "", "FILE", in(bare, drain), "Save to this new file, and not to standard output"},
    {"limit", "", "N", reading, "Stop after N selected messages"},
    {"dry-run", "", "", sending | in(drain, setup), "Print what would be done, and change nothing"},
    {"drain", "-d,", "", in(bare), "Print and delete"},
    {"redrive", "-R,", "", in(bare), "Print, send back and delete"},
    {"rate", "-w,", "N", reading, "Messages a second at the start; default 10 when sending"},
    {"max-rate", "", "N", reading, "Never more messages a second than this"},
    {"time", "-t,", "SECONDS", reading, "Stop after this long; default 1000 with no subcommand"},
    {"log", "-l,", "PREFIX", sending, "Write PREFIX + MessageId + .log for each message sent; waits for a function"},
    {"space", "-S,", "N", in(bare, show, drain), "Indent the JSON"},
    {"base", "", "DURATION", in(replay), "The longest wait before the first replay; default 30s"},
    {"cap", "", "DURATION", in(replay), "The longest wait before any replay; default 15m"},
    {"attempts", "", "N", in(replay), "Replays before a message stays for a person; default 3"},
    {"max-receives", "", "N", in(setup), "The policy's maxReceiveCount; default 5"},
    {"notify", "", "ADDRESS", in(setup), "Add an alarm that tells this e-mail address, webhook or topic ARN"},
    {"lease", "", "DURATION", receiving, "How long held messages stay hidden if dlq is killed; default 30s"},
    {"force", "", "", receiving, "Receive even where that could dead-letter a message onward"},
    {"journal", "", "FOLDER", sending | in(drain), "Default $XDG_STATE_HOME/dlq, or ~/.local/state/dlq"},
    {"json", "", "", all, "Print the result as JSON"},
    {"plain-sqs", "", "", all, "Use only AWS's public APIs, whatever the endpoint"},
    {"endpoint-url", "", "URL", all, "A server other than AWS's"},
    {"region", "-r,", "NAME", all, "AWS region"},
    {"profile", "", "NAME", all, "AWS profile"},
    {"config", "", "FILE", all, "Defaults for these flags; default ./dlq.yaml"},
});
// clang-format on

}  // namespace

std::span<const CommandInfo> commands() {
  return command_table;
}

const CommandInfo& info_of(Command command) {
  return *std::ranges::find(command_table, command, &CommandInfo::command);
}

std::span<const Flag> flags() {
  return flag_table;
}

bool sends(Command command) {
  return command != bare && (sending & in(command)) != 0;
}

bool only_looks(Command command) {
  return (looking & in(command)) != 0;
}

const Flag* find_flag(std::string_view name) {
  const auto* flag = std::ranges::find(flag_table, name, &Flag::name);
  return flag == flag_table.end() ? nullptr : flag;
}

std::vector<std::string> flag_names(std::string_view prefix) {
  std::vector<std::string> names;
  for (const Flag& flag : flags()) names.push_back(fmt::format("{}{}", prefix, flag.name));
  return names;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  const std::vector<std::string> near = redrive::near_names(word, known);
  return near.empty() ? "" : fmt::format("; did you mean {}?", near.front());
}

}  // namespace nixie::dlq
