// `dlq replay`: passes over a DLQ, until it is told to stop.
#include <algorithm>

#include "format.h"
#include "session.h"

namespace nixie::dlq {
namespace {

using namespace std::chrono_literals;
using client::Clock;
using Stop = redrive::Outcome::Stop;

// Depths that happen to be equal can hide a change.
constexpr Duration longest_replay_pause = 5min;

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
