#include "functions/batches.h"

#include <algorithm>

#include <boost/json/value.hpp>

#include "aws/encode.h"
#include "queue/advance.h"
#include "queue/queue.h"
#include "queue/receipt_handle.h"
#include "queue/receive.h"
#include "queue/system_attributes.h"

namespace nixie::functions {
namespace {

constexpr std::chrono::seconds start_up_allowance{5};
constexpr std::chrono::seconds renewal_margin{10};
constexpr std::chrono::seconds shortest_rest{1};  // or a visibility timeout of zero would spin on a failing message
constexpr std::string_view event_start = R"({"Records":[)";
constexpr std::string_view event_end = "]}";

struct ShownAttribute {
  const aws::MessageAttribute* attribute;

  void describe(auto& field) {
    if (attribute->is_binary()) {
      field("binaryValue", aws::Blob{attribute->value});
    } else {
      field("stringValue", attribute->value);
    }
    field("stringListValues", aws::RawJson{"[]"});
    field("binaryListValues", aws::RawJson{"[]"});
    field("dataType", attribute->type);
  }
};

struct SqsRecord {
  std::string_view id;
  std::string handle;
  const queue::Content& content;
  queue::SystemAttributes system;
  const queue::QueueName& source;
  bool body_as_json = false;

  void describe(auto& field) {
    field("messageId", id);
    field("receiptHandle", handle);
    if (body_as_json) {
      field("body", aws::RawJson{std::string(content.body)});
    } else {
      field("body", content.body);
    }
    field("attributes", system);
    std::vector<std::pair<std::string_view, ShownAttribute>> attributes;
    attributes.reserve(content.attributes.size());
    for (const auto& attribute : content.attributes) attributes.emplace_back(attribute.name, &attribute);
    field("messageAttributes", aws::EvenIfEmpty{attributes});
    if (!attributes.empty()) field("md5OfMessageAttributes", aws::md5_of(content.attributes));
    field("md5OfBody", to_hex(content.body_md5));
    field("eventSource", "aws:sqs");
    field("eventSourceARN", source.arn());
    field("awsRegion", source.region());
  }
};

bool is_wanted(SqsRecord record, const std::vector<filter::Pattern>& patterns) {
  const std::string_view body = record.content.body;
  const std::size_t first = body.find_first_not_of(" \t\r\n");
  record.body_as_json = first != std::string_view::npos && body[first] == '{' && check_json(body);
  const auto document = filter::Document::from_json(aws::to_json(record));
  // What a filter does not want is deleted, so JSON that is beyond the matcher goes to the function.
  filter::Budget budget;
  const auto wants = [&](const filter::Pattern& pattern) { return pattern.matches(document, budget).value_or(true); };
  return !document.root().is_object() || std::ranges::any_of(patterns, wants);
}

void fail_all(std::span<Item> items, const std::string& error) {
  for (Item& item : items) {
    item.fate = Item::Fate::failed;
    item.error = error;
  }
}

}  // namespace

queue::Outcome<std::vector<Haul>> take_hauls(queue::Queue& source, const Trigger& trigger, std::chrono::seconds timeout,
                                             std::size_t messages, queue::Turn& turn) {
  const auto lease = std::max(source.config.visibility_timeout, timeout + start_up_allowance) +
                     std::chrono::seconds(trigger.window_seconds);
  const std::size_t per_haul = std::min(static_cast<std::size_t>(trigger.batch_size), aws::max_batch_entries);
  std::vector<Haul> hauls;
  for (std::size_t bytes = 0; messages > 0 && bytes < max_payload_bytes;) {
    auto haul = receive(source, {std::min(messages, per_haul), lease}, turn);
    if (hauls.empty()) NIXIE_TRY(haul);
    if (!haul || haul->empty()) break;
    // Without a window each haul is a batch, and takes a whole batch's place however short it is.
    messages -= trigger.window_seconds > 0 ? haul->size() : std::min(messages, per_haul);
    for (const queue::Snapshot& snapshot : *haul) bytes += snapshot.message().content.size();
    hauls.push_back(std::move(*haul));
  }
  return hauls;
}

queue::Outcome<> renew(queue::Queue& source, std::span<const Lease> leases, std::size_t& renewed, Timestamp now) {
  advance(source, now);
  for (; renewed < leases.size(); ++renewed) {
    const auto found = leases[renewed].find_in(source);
    NIXIE_TRY(found);
    queue::Slot* slot = *found;
    if (slot == nullptr || slot->visibility_changed || slot->hidden_until > now + renewal_margin) continue;
    source.backlog.update(*slot, queue::Phase::in_flight, now + 2 * renewal_margin);
  }
  return {};
}

Recorder::Recorder(const Trigger& trigger) : source_(trigger.queue()) {
  for (const std::string& pattern : trigger.patterns) patterns_.push_back(filter::Pattern::parse(pattern).value());
}

Item Recorder::item_of(const queue::Snapshot& snapshot, queue::QueueId source) const {
  const queue::Message message = snapshot.message();
  const queue::Content content = queue::Content::decode(message.content);
  Item item{Lease(snapshot), message.id.text()};
  SqsRecord record{item.message_id,
                   queue::ReceiptHandle{source, snapshot.sequence, snapshot.receive_count}.text(source_), content,
                   system_attributes_of(snapshot, message, content, source_.is_fifo(), source_.account()), source_};
  if (patterns_.empty() || is_wanted(record, patterns_)) {
    item.record = aws::to_json(record);
  } else {
    item.fate = Item::Fate::done;
  }
  return item;
}

std::size_t count_that_fit(std::span<const Item> items) {
  std::size_t bytes = event_start.size() + event_end.size();
  std::size_t count = 0;
  while (count < items.size() && (bytes += items[count].record.size() + 1) <= max_payload_bytes) ++count;
  return std::max<std::size_t>(count, 1);
}

std::string event_of(std::span<const Item> items) {
  std::size_t bytes = event_start.size() + event_end.size();
  for (const Item& item : items) bytes += item.record.size() + 1;
  std::string event;
  event.reserve(bytes);
  event += event_start;
  for (const Item& item : items) event.append(&item == items.data() ? "" : ",").append(item.record);
  event += event_end;
  return event;
}

void judge(std::span<Item> items, const Completion& completion, bool reports_item_failures) {
  if (completion.kind == Completion::Kind::interrupted) return;
  if (completion.kind == Completion::Kind::function_error) return fail_all(items, Fault::of(completion.payload).text());
  auto failed = item_failures_of(reports_item_failures ? std::string_view(completion.payload) : std::string_view());
  if (!failed) return fail_all(items, "InvalidBatchResponse: " + failed.error().message);
  for (Item& item : items) {
    item.fate = Item::Fate::done;
    if (failed->erase(item.message_id) > 0) fail_all({&item, 1}, "Reported in batchItemFailures");
  }
  if (!failed->empty()) fail_all(items, "InvalidBatchResponse: an itemIdentifier is not a messageId of the batch");
}

queue::Outcome<> settle(queue::Queue& source, std::span<const Item> items, std::size_t& settled, Timestamp now) {
  advance(source, now);
  for (; settled < items.size(); ++settled) {
    const Item& item = items[settled];
    const auto found = item.lease.find_in(source);
    NIXIE_TRY(found);
    if (*found == nullptr) continue;
    queue::Slot& slot = **found;
    if (item.fate == Item::Fate::done) {
      source.counters.note(queue::Measure::deleted);
      source.backlog.remove(slot);
    } else if (item.fate == Item::Fate::untried) {
      slot.owed_delivery = true;
      source.backlog.update(slot, queue::Phase::in_flight, now + shortest_rest);
    } else {
      note_failure(source, slot, item.error);
      // A handler that backs off by ChangeMessageVisibility has chosen the time itself.
      const Timestamp lapse = slot.received_at + std::max(source.config.visibility_timeout, shortest_rest);
      source.backlog.update(slot, slot.phase, slot.visibility_changed || !slot.hidden() ? slot.hidden_until : lapse);
    }
  }
  return {};
}

}  // namespace nixie::functions
