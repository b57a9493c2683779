// Keeping alarms. Judging them is in watch_rounds.cc.
#include "alarm/watch.h"

#include "alarm/json.h"
#include "base/text.h"

namespace nixie::alarm {

Alarm* Watch::find(std::string_view arn) {
  const auto found = alarms_.find(arn);
  return found == alarms_.end() ? nullptr : &found->second;
}

aws::Result<> Watch::put(Definition definition, queue::QueueId id, StringMap tags, Timestamp now,
                         const std::optional<Status>& status) {
  Alarm* alarm = find(definition.arn.arn());
  const bool is_new = alarm == nullptr;
  if (is_new && alarms_.size() >= max_alarms)
    return aws::error(aws::Code::cloudwatch_limit_exceeded, "The server has {} alarms, which is the limit.",
                      max_alarms);
  if (is_new) {
    const Status initial{.reason = "Unchecked: Initial alarm creation", .since = now};
    alarm = &adopt({std::move(definition), id, now, status.value_or(initial), std::move(tags)});
  } else {
    static_cast<Definition&>(*alarm) = std::move(definition);
    alarm->configured_at = now;
    alarm->held_until = {};
  }
  store(*alarm);
  note_configuration(*alarm, is_new && !status ? "Create" : "Update", now);
  return {};
}

void Watch::erase(Alarm& alarm, Timestamp now) {
  note_configuration(alarm, "Delete", now);
  give_up(alarm);
}

void Watch::give_up(Alarm& alarm) {
  catalog_.commons().changes.erase(key_of(queue::RecordType::alarm, alarm.id));
  catalog_.commons().outbox.retire(alarm.id);
  by_id_.erase(alarm.id);
  alarms_.erase(alarms_.find(alarm.arn.arn()));
}

void Watch::enable_actions(Alarm& alarm, bool enabled, Timestamp now) {
  if (std::exchange(alarm.config.actions_enabled, enabled) == enabled) return;
  alarm.configured_at = now;
  store(alarm);
  note_configuration(alarm, "Update", now);
}

void Watch::set_tags(Alarm& alarm, StringMap tags) {
  alarm.tags = std::move(tags);
  store(alarm);
}

Alarm& Watch::adopt(Alarm alarm) {
  std::string arn = alarm.arn.arn();
  Alarm& adopted = alarms_.emplace(std::move(arn), std::move(alarm)).first->second;
  by_id_[adopted.id] = &adopted;
  return adopted;
}

void Watch::store(const Alarm& alarm) {
  catalog_.commons().changes.put(key_of(queue::RecordType::alarm, alarm.id), alarm.encode());
}

void Watch::note_configuration(const Alarm& alarm, std::string_view type, Timestamp now) {
  const std::string done = to_lower(type) + "d";
  const std::string member = done + "Alarm";
  journal_.add({now, Journal::Kind::configuration, alarm.arn.arn(),
                fmt::format(R"(Alarm "{}" {})", alarm.config.name, done), aws::to_json(Object{[&](auto& field) {
                  field("version", "1.0");
                  field("type", type);
                  field(member.c_str(), Config(alarm.config));
                }})});
}

void Watch::load(const queue::Scan& scan) {
  metrics_.load(scan);
  journal_.load(scan);
  scan(range_of(queue::RecordType::alarm), [&](const Record& record) { adopt(Alarm::decode(record)); });
  // The step that the last batch fell in was never judged, and may hold a death. The batch that began the step may
  // have cut the round before it short.
  if (catalog_.time_mark() != Timestamp()) next_round_ = floor_to(catalog_.time_mark(), step);
}

void Watch::clear(Timestamp now) {
  while (!alarms_.empty()) erase(alarms_.begin()->second, now);
  journal_.clear();
  metrics_.clear();
  next_round_ = {};
  judged_through_.clear();
}

}  // namespace nixie::alarm
