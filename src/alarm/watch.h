#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "alarm/alarm.h"
#include "alarm/journal.h"
#include "alarm/metrics.h"
#include "queue/annex.h"

namespace nixie::alarm {

// A shard's metrics, and the alarms on them. As each step ends it takes in the metrics and judges every alarm. A
// change of state and the parcels of its actions are stored in one batch, so each alert leaves exactly once.
class Watch final : public queue::Annex {
 public:
  static constexpr std::size_t max_alarms = 50'000;

  explicit Watch(queue::Catalog& catalog) : catalog_(catalog), metrics_(catalog), journal_(catalog.commons().changes) {}

  [[nodiscard]] Metrics& metrics() { return metrics_; }
  [[nodiscard]] const Journal& journal() const { return journal_; }

  // By ARN.
  [[nodiscard]] const std::map<std::string, Alarm, std::less<>>& alarms() const { return alarms_; }

  // Null if there is none.
  [[nodiscard]] Alarm* find(std::string_view arn);

  // An alarm that exists keeps its id, state and tags. One that comes with a status has moved from another shard.
  [[nodiscard]] aws::Result<> put(Definition definition, queue::QueueId id, StringMap tags, Timestamp now,
                                  const std::optional<Status>& status = {});
  void erase(Alarm& alarm, Timestamp now);
  void give_up(Alarm& alarm);  // which has moved
  void enable_actions(Alarm& alarm, bool enabled, Timestamp now);
  void set_tags(Alarm& alarm, StringMap tags);

  // It holds for up to a minute, but never for so long that a breach could go unseen.
  void set_state(Alarm& alarm, Status status, queue::Turn& turn);

  void load(const queue::Scan& scan) override;
  void clear(Timestamp now) override;
  [[nodiscard]] Timestamp next_upkeep() const override;
  void upkeep(queue::Turn& turn) override;
  void flush() override { metrics_.flush(); }
  [[nodiscard]] bool owns(queue::QueueId source) const override { return by_id_.contains(source); }
  void settled(const queue::LaneKey& lane, const queue::Outbox::Parcel& parcel, Timestamp now) override;

 private:
  Alarm& adopt(Alarm alarm);
  void store(const Alarm& alarm);
  void note_configuration(const Alarm& alarm, std::string_view type, Timestamp now);
  void judge(Alarm& alarm, Timestamp end, queue::Turn& turn);
  void change_state(Alarm& alarm, Status status, queue::Turn& turn);
  void finish_round();

  queue::Catalog& catalog_;
  Metrics metrics_;
  Journal journal_;
  std::map<std::string, Alarm, std::less<>> alarms_;
  std::unordered_map<queue::QueueId, Alarm*> by_id_;

  // A round judges every alarm as of one step's end, a share at a time.
  Timestamp next_round_;
  std::string judged_through_;
  int late_rounds_ = 0;
};

}  // namespace nixie::alarm
