#include "alarm/journal.h"

namespace nixie::alarm {
namespace {

Key item_key(const Journal::Item& item) {
  return key_of(queue::RecordType::alarm_history, queue::QueueId(), item.number);
}

std::size_t item_bytes(const Journal::Item& item) {
  return sizeof(item) + item.alarm_arn.capacity() + item.summary.capacity() + item.data.capacity();
}

}  // namespace

void Journal::add(Item item) {
  item.number = last_number_ + 1;
  std::string record = queue::new_record();
  ByteWriter out(record);
  out.time(item.time).number(std::to_underlying(item.kind)).text(item.alarm_arn).text(item.summary).text(item.data);
  changes_.put(item_key(item), std::move(record));
  keep(std::move(item));
  while (bytes_ > budget_bytes_) drop_oldest();
}

void Journal::keep(Item item) {
  item.data.shrink_to_fit();
  last_number_ = item.number;
  bytes_ += item_bytes(items_.emplace_back(std::move(item)));
}

void Journal::drop_oldest() {
  changes_.erase(item_key(items_.front()));
  bytes_ -= item_bytes(items_.front());
  items_.pop_front();
}

void Journal::forget_expired(Timestamp now) {
  while (!items_.empty() && items_.front().time < now - std::chrono::days(30)) drop_oldest();
}

void Journal::load(const queue::Scan& scan) {
  scan(range_of(queue::RecordType::alarm_history), [&](const Record& record) {
    ByteReader in = queue::read_record(*record.value);
    keep({in.time(), in.choice(Kind::action), std::string(in.text()), std::string(in.text()), std::string(in.text()),
          queue::fields_of(record.key).number});
  });
}

void Journal::clear() {
  while (!items_.empty()) drop_oldest();
}

}  // namespace nixie::alarm
