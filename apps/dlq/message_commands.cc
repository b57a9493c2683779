#include <algorithm>

#include "client/nixie.h"
#include "redrive/sinks/drain_file.h"
#include "redrive/sinks/sinks.h"
#include "session.h"
#include "triage/causes/summarizer.h"

namespace nixie::dlq {
namespace {

using redrive::Letter;
using Effect = redrive::Sink::Effect;
using Letters = std::span<const Letter>;

std::string records_of(Letters letters, int indent) {
  std::string records;
  for (const Letter& letter : letters) records += redrive::record_of(letter.message, false, indent);
  return records;
}

Fallible<redrive::DrainFile> open_drain_file(const Options& options, redrive::Journal& journal,
                                             const std::string& path) {
  if (!journal.resumed()) {
    if (file_exists(path)) {
      journal.abandon();
      return failure("{} exists, and drain never overwrites; name a new file", path);
    }
    NIXIE_TRY(journal.begin());
    auto file = redrive::DrainFile::create(path);
    if (!file) journal.abandon();
    return file;
  }
  // What the earlier run printed may be gone: a shell empties the file after ">".
  if (options.out.empty()) note("first printing again what that run saved");
  return redrive::DrainFile::resume(path, journal.history, [&](const client::Message& message) {
    return options.out.empty() ? print(redrive::record_of(message, false, options.indent)) : Fallible<>();
  });
}

}  // namespace

Refusable<Status> show(const Options& options) {
  auto session = Session::open(options);
  NIXIE_TRY(session);
  const auto sink = redrive::function_sink(Effect::look, [&](Letters letters) {
    const Fallible<> printed = print(records_of(letters, options.indent));
    return interrupted() ? Fallible<>() : printed;
  });
  return conclude(options, (*session)->run(*sink, nullptr));
}

Refusable<Status> why(const Options& options) {
  auto opened = Session::open(options);
  NIXIE_TRY(opened);
  Session& session = **opened;
  const auto is_given = [&](const char* name) { return options.arguments.has(name); };
  Summary summary;
  triage::Report report;
  const bool whole = std::ranges::none_of(std::array{"where", "inverted-match", "limit", "time"}, is_given);
  const bool of_function = session.target && session.target->only && session.target->only->service == "lambda";
  if (session.on_nixie && whole && !of_function &&
      std::min(options.rate, options.max_rate) == redrive::RateControl::unlimited) {
    auto summarized =
        client::summarize_messages(session.service->sqs, session.target->dlq.arn, session.source_filter());
    NIXIE_TRY(summarized);
    report = std::move(*summarized);
    summary.outcome.seen = summary.outcome.kept = report.total;
  } else {
    const auto retention = options.from_file.empty() ? std::optional(session.target->dlq.retention) : std::nullopt;
    triage::Summarizer summarizer;
    const auto sink = redrive::function_sink(Effect::look, [&](Letters letters) {
      for (const Letter& letter : letters) summarizer.add(view_of(letter, retention));
      return Fallible<>();
    });
    summary = session.run(*sink, nullptr);
    if (summary.outcome.stop == redrive::Outcome::Stop::error) return conclude(options, summary);
    report = summarizer.report();
  }
  // A saved message does not expire.
  for (triage::Cause& cause : report.causes) cause.expires = options.from_file.empty() ? cause.expires : std::nullopt;
  const Timestamp now = session.service ? session.service->connection.server_time() : wall_time();
  NIXIE_TRY(options.json ? print_json(triage::to_json(report)) : print(report_text(report, now)));
  return conclude(options, summary);
}

Refusable<Status> send(const Options& options) {
  auto session = Session::open(options);
  NIXIE_TRY(session);
  auto summary = (*session)->send();
  NIXIE_TRY(summary);
  const auto& target = (*session)->target;
  if (options.command == Command::restore && summary->outcome.delivered > 0 && target->sources &&
      target->sources->size() > 1) {
    note("SQS lets no sender set a message's source: to redrive these from the shared DLQ, use --to, or the file");
  }
  return conclude(options, *summary);
}

Refusable<Status> drain(const Options& options) {
  auto opened = Session::open(options);
  NIXIE_TRY(opened);
  Session& session = **opened;
  if (options.dry_run) return conclude(options, session.dry_run());
  auto journal = session.open_journal();
  NIXIE_TRY(journal);
  const std::string path = options.out.empty() ? journal->copy_path() : options.out;
  auto file = open_drain_file(options, *journal, path);
  NIXIE_TRY(file);

  const auto sink = redrive::function_sink(Effect::save, [&](Letters letters) -> Fallible<> {
    const std::string records = records_of(letters, 0);
    NIXIE_TRY(file->append(records));
    if (!options.out.empty()) return {};
    return print(options.indent == 0 ? records : records_of(letters, options.indent));
  });
  if (options.out.empty()) note("keeping a copy in " + path, Style::dim);
  Summary summary = session.run(*sink, &*journal);
  summary.saved_in = path;
  const bool resumable =
      options.out.empty() ? summary.outcome.stop == redrive::Outcome::Stop::error : !summary.outcome.complete();
  NIXIE_TRY(session.close_journal(*journal, summary, resumable));
  return conclude(options, summary);
}

}  // namespace nixie::dlq
