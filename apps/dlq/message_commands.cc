#include <algorithm>

#include "client/nixie.h"
#include "redrive/sinks/drain_file.h"
#include "redrive/sinks/sinks.h"
#include "session.h"
#include "triage/causes/summarizer.h"

namespace nixie::dlq {
namespace {

using namespace std::chrono_literals;
using client::Clock;
using redrive::Letter;
using Effect = redrive::Sink::Effect;
using Letters = std::span<const Letter>;
using Stop = redrive::Outcome::Stop;

// Depths that happen to be equal can hide a change.
constexpr Duration longest_replay_pause = 5min;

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

// Returns when a pass could find something to do, with the queue described anew, or when it is time to stop.
Fallible<> await_work(Session& session, std::uint64_t expected_depth, Duration least, Duration interval) {
  client::Connection& connection = session.service->connection;
  const client::Instant start = Clock::now();
  for (client::Instant next = start + least; !interrupted() && !session.out_of_time(); connection.run(50ms)) {
    const bool due = connection.server_time() >= session.schedule->next_due() && Clock::now() >= start + least;
    if (!due && Clock::now() < next) continue;
    next = Clock::now() + interval;
    auto queue = session.service->sqs.describe(session.target->dlq.arn);
    if (!queue && queue.error().kind != client::CallError::Kind::transient) return std::unexpected(queue.error());
    if (!queue) {
      note(queue.error().message + "; still trying", Style::yellow);
      continue;
    }
    session.target->dlq = *queue;
    if (due || queue->depth.total() != expected_depth || Clock::now() > start + longest_replay_pause) break;
  }
  return {};
}

// Says what a pass did, and why it left messages if that has changed.
void note_pass(const redrive::Outcome& pass, const redrive::Outcome& total) {
  if (pass.delivered > 0) note(fmt::format("{} replayed {}", utc(wall_time()), grouped(pass.delivered)));
  const auto same = [](const redrive::Reasons& a, const redrive::Reasons& b) {
    const auto count = [](const auto& entry) { return std::pair(entry.first, entry.second.count); };
    return std::ranges::equal(a.entries, b.entries, {}, count, count);
  };
  if (!same(pass.reasons_kept, total.reasons_kept) || !same(pass.failures, total.failures) || !pass.in_doubt.empty()) {
    note_reasons(pass);
  }
  if (pass.unreached > 0 && pass.unreached != total.unreached) {
    note(fmt::format("{} cannot be reached: {}", grouped(pass.unreached), pass.why_unreached), Style::yellow);
  }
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
    if (summary.outcome.stop == Stop::error) return conclude(options, summary);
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
  const bool resumable = options.out.empty() ? summary.outcome.stop == Stop::error : !summary.outcome.complete();
  NIXIE_TRY(session.close_journal(*journal, summary, resumable));
  return conclude(options, summary);
}

Refusable<Status> replay(const Options& options) {
  auto opened = Session::open(options);
  NIXIE_TRY(opened);
  Session& session = **opened;
  // Only a move carries Nixie's count along.
  session.schedule.emplace(options.dry_run ? Backoff() : options.backoff, options.attempts, session.moves());
  if (options.dry_run) return conclude(options, session.dry_run());

  note(fmt::format("replaying {} until interrupted", session.target->dlq.arn.resource), Style::dim);
  Summary total;
  while (!interrupted() && !session.out_of_time() && session.limit > 0 && total.outcome.stop != Stop::error) {
    const client::Instant started = Clock::now();
    session.schedule->begin_pass();
    auto pass = session.send();
    NIXIE_TRY(pass);
    note_pass(pass->outcome, total.outcome);
    total.outcome.add_pass(pass->outcome);
    if (!pass->journal.empty()) total.journal = pass->journal;
    session.limit -= std::min(session.limit, pass->outcome.delivered);
    if (pass->outcome.stop == Stop::error) {
      // An outage is waited out; a refusal is not.
      const auto queue = session.service->sqs.describe(session.target->dlq.arn);
      if (queue || queue.error().kind != client::CallError::Kind::transient) break;
      total.outcome.stop = Stop::none;
    }
    // Resting as long as the pass took leaves the messages visible to others at least half the time.
    const Duration rest = std::chrono::ceil<Duration>(Clock::now() - started);
    const bool whole = pass->outcome.stop == Stop::none && !pass->outcome.owes;
    const std::uint64_t depth = whole ? session.target->dlq.depth.total() - pass->outcome.delivered : UINT64_MAX;
    if (session.limit > 0)
      NIXIE_TRY(await_work(session, depth, rest, std::clamp(options.backoff.base / 2, 100ms, 1000ms)));
  }
  // Being told to stop is how a replay ends.
  if (total.outcome.stop != Stop::error) total.outcome.stop = Stop::none;
  return conclude(options, total);
}

}  // namespace nixie::dlq
