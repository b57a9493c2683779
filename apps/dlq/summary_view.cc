#include <array>

#include "base/text.h"
#include "format.h"
#include "views.h"

namespace nixie::dlq {
namespace {

using redrive::Outcome;
using Stop = Outcome::Stop;

constexpr std::size_t max_listed = 500;
constexpr std::size_t max_differences = 10;
constexpr std::size_t max_value_bytes = 200;

void write_reasons(client::JsonWriter& json, std::string_view name, const redrive::Reasons& reasons) {
  json.key(name).array();
  for (const auto& [reason, entry] : reasons.entries) {
    json.object().field("reason", reason).key("count").count(entry.count).field("example", entry.example).end();
  }
  json.end();
}

void note_ids(const std::set<std::string>& ids, std::string_view what) {
  if (ids.empty()) return;
  note(fmt::format("{} {}:", grouped(ids.size()), what), Style::yellow);
  for (std::size_t listed = 0; const std::string& id : ids) {
    if (listed++ == max_listed) return note("  ... --json lists them all");
    note("  " + id);
  }
}

std::string dry_run_text(const Options& options, const Summary& summary) {
  const Outcome& outcome = summary.outcome;
  std::string text = fmt::format("Dry run: would {} {} of {}\n", info_of(options.command).name,
                                 grouped(outcome.selected), grouped(outcome.seen));
  for (const auto& [arn, count] : outcome.destinations) {
    text += fmt::format("  {} to {}\n", grouped(count), styled(triage::source_name(arn)));
  }
  for (const auto& [id, differences] : summary.previews) {
    text += fmt::format("\n{}\n", styled(id, Style::bold));
    for (const auto& [path, before, after] :
         std::span(differences).first(std::min(differences.size(), max_differences))) {
      const auto add = [&](char sign, const std::string& value, Style style) {
        if (!value.empty())
          text += styled(fmt::format("{} {}: {}", sign, path, shortened(value, max_value_bytes)), style) + '\n';
      };
      add('-', before, Style::red);
      add('+', after, Style::green);
    }
    if (differences.size() > max_differences)
      text += fmt::format("  and {} more\n", differences.size() - max_differences);
  }
  if (options.edit && outcome.selected > 0 && summary.previews.empty()) text += "--edit changes none of them\n";
  return text;
}

// Those of `names` that the user typed, as the end of a command.
std::string typed_flags(const Arguments& arguments, std::initializer_list<const char*> names) {
  std::string text;
  for (const char* name : names) {
    if (!arguments.has(name) || arguments.defaulted.contains(name)) continue;
    text += fmt::format(" --{}{}", name, find_flag(name)->value.empty() ? "" : " " + shell_word(arguments.get(name)));
  }
  return text;
}

// A kept message is in the way for as long as it is in the queue, even if it is another source's.
void suggest_detour(const Options& options, const redrive::Target& target) {
  const Arguments& arguments = options.arguments;
  // Each kind of target ends in a queue's name, and the rest of it holds for the DLQ too.
  const std::string_view named = std::string_view(options.target).substr(0, options.target.find_last_not_of('/') + 1);
  const std::string_view prefix = named.substr(0, named.find_last_of(":/") + 1);
  std::string place = " --dlq " + shell_word(fmt::format("{}{}", prefix, target.dlq.arn.resource));
  place += typed_flags(arguments, {"endpoint-url", "profile", "region", "config", "plain-sqs"});
  note("To reach them all, drain the DLQ to a file, work from the file, and restore the rest:");
  note(fmt::format("  dlq drain{}{} --out saved.jsonl", place, typed_flags(arguments, {"force"})));
  if (options.only_looks()) note(fmt::format("  dlq {} --from-file saved.jsonl", info_of(options.command).name));

  std::string where = options.where ? arguments.get("where") : "true";
  if (target.only) where = fmt::format(".source == \"{}\" and ({})", triage::source_name(target.only->text()), where);
  if (!options.sends() || !options.skip_text.empty()) where = "YOUR SELECTION";
  place += typed_flags(arguments, {"rate", "max-rate"}) + " --from-file saved.jsonl --where ";
  note(fmt::format("  dlq redrive{}{}{}", place, shell_word(where), typed_flags(arguments, {"edit", "to"})));
  note(fmt::format("  dlq restore{}{}", place, shell_word(fmt::format("[({})?] | any | not", where))));
}

std::string_view name_of(Stop stop) {
  constexpr std::array<std::string_view, 6> names{"", "limit", "interrupted", "time", "bouncing", "error"};
  return names.at(std::to_underlying(stop));
}

void note_ending(const Options& options, const Summary& summary) {
  const Outcome& outcome = summary.outcome;
  if (outcome.earlier > 0)
    note(fmt::format("{} of them were delivered by the run that this one resumes", grouped(outcome.earlier)));
  if (outcome.bounced > 0)
    note(fmt::format("{} redriven messages have died again", grouped(outcome.bounced)), Style::yellow);
  if (outcome.newcomers > 0) note(fmt::format("{} arrived after the start, and were left", grouped(outcome.newcomers)));
  if (outcome.blocked > 0) {
    note(fmt::format("{} were kept so as not to overtake an earlier message of their FIFO group",
                     grouped(outcome.blocked)),
         Style::yellow);
  }
  if (outcome.unreached > 0) {
    note(fmt::format("reached {} of about {}; {} could not be reached: {}", grouped(outcome.seen),
                     grouped(outcome.expected), grouped(outcome.unreached), outcome.why_unreached),
         Style::yellow);
  }
  const bool in_the_way =
      outcome.blocked > 0 || outcome.why_unreached.contains("FIFO") || outcome.why_unreached.contains("in flight");
  if (in_the_way && outcome.failed == 0 && options.from_file.empty() && options.command != Command::replay)
    suggest_detour(options, *summary.target);
  if (outcome.stop == Stop::interrupted) note("interrupted; the rest are where they were", Style::yellow);
  if (outcome.stop == Stop::out_of_time) note("stopped at the time limit (--time)", Style::yellow);
  if (outcome.stop == Stop::bouncing)
    note("stopped, because redriven messages keep dying again; fix the consumer first", Style::yellow);
  if (!summary.saved_in.empty())
    note(fmt::format("{} {}", options.out.empty() ? "a copy is in" : "saved in", summary.saved_in));
  if (!summary.journal.empty()) note("journal: " + summary.journal, Style::dim);
}

}  // namespace

std::string summary_json(const Options& options, const Summary& summary) {
  const Outcome& outcome = summary.outcome;
  const bool drains = options.command == Command::drain;
  client::JsonWriter json;
  json.object().key("seen").count(outcome.seen).key("redriven").count(drains ? 0 : outcome.delivered);
  json.key("drained").count(drains ? outcome.delivered : 0).key("kept").count(outcome.kept);
  json.key("failed").count(outcome.failed).key("selected").count(outcome.selected);
  json.key("blocked").count(outcome.blocked).key("unreached").count(outcome.unreached);
  json.key("newcomers").count(outcome.newcomers).key("bounced").count(outcome.bounced);
  json.key("complete").boolean(outcome.complete()).key("dry_run").boolean(options.dry_run);
  json.field_unless_empty("stopped", name_of(outcome.stop)).field_unless_empty("error", printable(outcome.error));
  json.key("destinations").object();
  for (const auto& [arn, count] : outcome.destinations) json.key(arn).count(count);
  json.end().key("in_doubt").strings({outcome.in_doubt.begin(), outcome.in_doubt.end()});
  json.key("undeleted").strings({outcome.undeleted.begin(), outcome.undeleted.end()});
  write_reasons(json, "failures", outcome.failures);
  write_reasons(json, "kept_because", outcome.reasons_kept);
  json.field_unless_empty("journal", printable(summary.journal))
      .field_unless_empty("saved_in", printable(summary.saved_in));
  if (options.dry_run) json.key("samples").array();
  for (const auto& [id, differences] : summary.previews) {
    json.object().field("id", id).key("changes").array();
    for (const auto& [path, before, after] : differences) {
      json.object().field("path", path).field_unless_empty("before", before).field_unless_empty("after", after).end();
    }
    json.end().end();
  }
  return json.finish();
}

void note_reasons(const Outcome& outcome) {
  for (const auto& [reason, entry] : outcome.reasons_kept.entries) {
    note(fmt::format("kept {} ({}{}): {}", grouped(entry.count), entry.count == 1 ? "" : "such as ", entry.example,
                     reason));
  }
  for (const auto& [reason, entry] : outcome.failures.entries) {
    if (reason == outcome.error) continue;
    note(fmt::format("failed {} ({}{}): {}", grouped(entry.count), entry.count == 1 ? "" : "such as ", entry.example,
                     reason),
         Style::red);
  }
  note_ids(outcome.in_doubt, "in doubt, and may have been sent twice");
  note_ids(outcome.undeleted, "delivered but not deleted; the same command deletes them without delivering again");
}

Fallible<Status> conclude(const Options& options, const Summary& summary) {
  const Outcome& outcome = summary.outcome;
  clear_progress();
  const bool output_is_taken = options.only_looks() || (!options.dry_run && options.out.empty() &&
                                                        (options.bare || options.command == Command::drain));
  if (options.json && !output_is_taken) NIXIE_TRY(print_json(summary_json(options, summary)));
  if (!options.json && options.dry_run && !options.only_looks()) NIXIE_TRY(print(dry_run_text(options, summary)));
  note_reasons(outcome);
  note_ending(options, summary);
  if (outcome.stop == Stop::error) note("dlq: " + outcome.error, Style::red);
  const bool drains = options.command == Command::drain;
  note(fmt::format("seen {} = {} {} + drained {} + kept {} + failed {}", outcome.seen,
                   options.command == Command::restore ? "restored" : "redriven", drains ? 0 : outcome.delivered,
                   drains ? outcome.delivered : 0, outcome.kept, outcome.failed),
       Style::bold);
  if (outcome.stop == Stop::error) return Status::error;
  return outcome.complete() ? Status::done : Status::incomplete;
}

}  // namespace nixie::dlq
