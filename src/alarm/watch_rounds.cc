// Judging alarms, and acting on their changes.
#include <algorithm>

#include "alarm/built_in.h"
#include "alarm/evaluation.h"
#include "alarm/json.h"
#include "alarm/notice.h"
#include "alarm/watch.h"

namespace nixie::alarm {
namespace {

// How much one turn of the shard does of a round, in periods read. It takes about a millisecond.
constexpr std::size_t work_per_turn = 20'000;
constexpr std::size_t work_per_alarm = 20;
constexpr std::size_t work_per_change = 200;

// After a stop or a jump of the clock, the first rounds that were missed are made up. They see all that happened
// before it; later ones could only repeat them or the present.
constexpr int most_late_rounds = 8;

constexpr Duration minute = std::chrono::minutes(1);

bool is_due(const Alarm& alarm, Timestamp end) {
  const bool costly = alarm.rule.periods > 60 && alarm.rule.period >= minute;
  return end > std::max(alarm.configured_at, alarm.status.since) && end > alarm.held_until &&
         (!costly || floor_to(end, minute) == end);
}

}  // namespace

Timestamp Watch::next_upkeep() const {
  return std::min(next_round_, metrics_.open_step() + step);
}

void Watch::upkeep(queue::Turn& turn) {
  if (!metrics_.advance(turn.now)) return;
  if (next_round_ == Timestamp()) next_round_ = metrics_.open_step() + step;
  if (next_round_ > turn.now) return;
  auto next = alarms_.upper_bound(judged_through_);
  for (std::size_t work = 0; next != alarms_.end() && work < work_per_turn; ++next) {
    Alarm& alarm = next->second;
    const State before = alarm.status.state;
    if (is_due(alarm, next_round_)) judge(alarm, next_round_, turn);
    work += work_per_alarm + alarm.rule.periods + (alarm.status.state == before ? 0 : work_per_change);
  }
  if (next == alarms_.end()) return finish_round();
  judged_through_ = std::prev(next)->first;
}

void Watch::finish_round() {
  journal_.forget_expired(next_round_);
  judged_through_.clear();
  const Timestamp present = metrics_.open_step();
  late_rounds_ = next_round_ < present ? late_rounds_ + 1 : 0;
  next_round_ =
      std::max(next_round_ + step, late_rounds_ >= most_late_rounds ? floor_to(present, minute) : Timestamp());
}

void Watch::judge(Alarm& alarm, Timestamp end, queue::Turn& turn) {
  const std::vector<Stream> streams = metrics_.streams(alarm.source, alarm.config.unit);
  const Verdict verdict =
      evaluate(alarm.rule, end, [&](Timestamp from, Timestamp to) { return tally_between(streams, from, to); });
  if (verdict.state && verdict.state != alarm.status.state) {
    change_state(
        alarm, {*verdict.state, reason_for(alarm.rule, verdict), reason_data_for(alarm.rule, verdict, end), end}, turn);
  } else if (const MetricId& metric = alarm.source.metric;
             alarm.status.reason.starts_with("Unchecked") && is_reserved(metric.space) && !is_built_in(metric)) {
    alarm.status.reason = "Insufficient Data: Nixie reports no metric of this name with these dimensions.";
    store(alarm);
  }
}

void Watch::set_state(Alarm& alarm, Status status, queue::Turn& turn) {
  alarm.held_until = turn.now + std::min(alarm.rule.period, minute) - step;
  if (status.state != alarm.status.state) return change_state(alarm, std::move(status), turn);
  status.since = alarm.status.since;
  alarm.status = std::move(status);
  store(alarm);
}

void Watch::change_state(Alarm& alarm, Status status, queue::Turn& turn) {
  const Status before = std::exchange(alarm.status, std::move(status));
  store(alarm);
  journal_.add({alarm.status.since, Journal::Kind::state, alarm.arn.arn(),
                fmt::format("Alarm updated from {} to {}", name_of(before.state), name_of(alarm.status.state)),
                change_document(alarm, before)});
  if (!alarm.config.actions_enabled) return;
  const auto& actions = alarm.config.actions_on(alarm.status.state);
  for (const std::string& action : std::set(actions.begin(), actions.end())) {
    const queue::QueueName target = queue::stored_queue_name(action);
    const std::string content = notice_for(target, alarm, before);
    turn.departures.push_back(
        catalog_.commons().outbox.add({alarm.id, target}, queue::Errand::redrive, {.message = {.content = content}}));
  }
}

void Watch::settled(const queue::LaneKey& lane, const queue::Outbox::Parcel& parcel, Timestamp now) {
  const auto found = by_id_.find(lane.source);
  if (found == by_id_.end()) return;
  const bool landed = *parcel.fate == queue::Fate::landed;
  const std::string& target = lane.target.arn();
  const Journal::Item item{now, Journal::Kind::action, found->second->arn.arn(),
                           landed ? fmt::format("Successfully executed action {}", target)
                                  : fmt::format("Failed to execute action {}. It does not exist.", target),
                           aws::to_json(Object{[&](auto& field) {
                             field("actionState", landed ? "Succeeded" : "Failed");
                             field("notificationResource", target);
                           }})};
  for (std::size_t i = 0; i < parcel.sequences.size(); ++i) journal_.add(item);
}

}  // namespace nixie::alarm
