#include "functions/registry.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/digest.h"
#include "functions/events.h"
#include "functions/stored.h"
#include "queue/queue.h"

namespace nixie::functions {
namespace {

using queue::RecordType;

constexpr std::size_t max_functions = 10'000;
constexpr std::size_t max_triggers = 10'000;

// Also keeps the record within what the JSON decoder reads back.
constexpr std::size_t max_particulars_bytes = 512 << 10;

std::string json_record(const auto& value) {
  return queue::new_record() + to_stored(value);
}

template <class Value>
Value read_json_record(const Record& record) {
  return from_stored<Value>(queue::read_record(*record.value).rest());
}

Key trigger_key(std::string_view uuid) {
  return key_of(RecordType::trigger, queue::QueueId{hash64(uuid)}, 0, uuid);
}

// Those of `some` that `others` has changed or lacks.
template <class Versions>
Versions difference(const Versions& some, const Versions& others) {
  Versions found;
  std::ranges::set_difference(some, others, std::inserter(found, found.end()));
  return found;
}

}  // namespace

Registry::Registry(queue::Catalog& catalog) : catalog_(catalog), generation_(random64()) {}

FunctionPointer Registry::find(const queue::QueueName& name) const {
  const auto found = functions_.find(name.arn());
  return found == functions_.end() ? nullptr : found->second;
}

aws::Result<FunctionPointer> Registry::find(const Address& address) const {
  FunctionPointer function = find(address.function);
  if (!function || !function->resolve(address.qualifier)) return address.not_found();
  return function;
}

std::string Registry::policy_of(const queue::QueueName& name) const {
  const auto address = Address::from_arn(name.arn());
  const FunctionPointer function = address ? find(address->function) : nullptr;
  if (!function) return "";
  const auto found = function->permissions.find(address->qualifier);
  return found == function->permissions.end() ? "" : found->second.policy();
}

void Registry::for_each(std::string_view prefix, const std::function<bool(const FunctionPointer&)>& visit) const {
  auto next = functions_.lower_bound(prefix);
  while (next != functions_.end() && next->first.starts_with(prefix) && visit(next->second)) ++next;
}

aws::Result<> Registry::check_room_for(std::string_view zip) const {
  const queue::Commons& commons = catalog_.commons();
  if (zip.empty()) return {};
  if (commons.disk_nearly_full) {
    return aws::error(aws::Code::lambda_code_storage_exceeded,
                      "The server's disk is nearly full, so it takes no new code. Free some space.");
  }
  if (commons.changes.value_bytes() < commons.limits.batch_bytes) return {};
  return aws::error(aws::Code::lambda_too_many_requests, "Code is arriving faster than it can be stored. Try again.");
}

aws::Result<> Registry::create(Function function, std::string_view zip, Timestamp now) {
  if (find(function.name)) {
    return aws::error(aws::Code::lambda_resource_conflict, "Function already exist: {}", short_name(function.name));
  }
  if (functions_.size() >= max_functions) {
    return aws::error(aws::Code::lambda_code_storage_exceeded, "The server has {} functions, which is the limit.",
                      max_functions);
  }
  NIXIE_TRY(check_room_for(zip));
  NIXIE_TRY(catalog_.create(function.id, function.name, event_queue_config(), now));
  prepare_event_queue(*catalog_.find(function.id));
  function.counters = catalog_.commons().meters.share(function.name);
  store(std::move(function), {}, zip);
  return {};
}

aws::Result<> Registry::replace(Function function, std::string_view zip) {
  NIXIE_TRY(check_room_for(zip));
  if (catalog_.find(function.id)->backlog.depth(Timestamp()).total() == 0) function.former_targets.clear();
  if (json_record<Particulars>(function).size() > max_particulars_bytes) {
    return aws::error(aws::Code::invalid_parameter_value,
                      "The aliases, policies and event settings of {} can take at most {} bytes together.",
                      short_name(function.name), max_particulars_bytes);
  }
  const FunctionPointer before = functions_.at(function.name.arn());
  store(std::move(function), before->versions, zip);
  return {};
}

void Registry::store(Function function, const Versions& before, std::string_view zip) {
  Changes& changes = catalog_.commons().changes;
  const Code& code = function.latest().code;
  if (!zip.empty() && std::ranges::none_of(before, [&](const auto& old) { return old.second->code == code; })) {
    for (Key& key : code.keys(function.id)) {
      changes.put(std::move(key), queue::new_record().append(zip.substr(0, Code::part_bytes)));
      zip.remove_prefix(std::min(zip.size(), Code::part_bytes));
    }
  }
  for (const auto& [number, version] : difference(function.versions, before)) {
    changes.put(key_of(RecordType::function_version, function.id, number), json_record(*version));
  }
  erase_unused(function.id, before, function.versions);
  changes.put(key_of(RecordType::function, function.id), json_record<Particulars>(function));
  ++generation_;
  const std::string arn = function.name.arn();
  functions_[arn] = std::make_shared<const Function>(std::move(function));
}

void Registry::erase_unused(queue::QueueId id, const Versions& before, const Versions& after) {
  Changes& changes = catalog_.commons().changes;
  std::set<Code> unused;
  for (const auto& [number, version] : difference(before, after)) {
    if (!after.contains(number)) changes.erase(key_of(RecordType::function_version, id, number));
    unused.insert(version->code);
  }
  for (auto next = after.rbegin(); next != after.rend() && !unused.empty(); ++next) unused.erase(next->second->code);
  for (const Code& code : unused) {
    for (Key& key : code.keys(id)) changes.erase(std::move(key));
  }
}

void Registry::erase(const queue::QueueName& name, Timestamp now) {
  const FunctionPointer function = functions_.at(name.arn());
  erase_unused(function->id, function->versions, {});
  catalog_.commons().changes.erase(key_of(RecordType::function, function->id));
  catalog_.erase(*catalog_.find(function->id), now);
  functions_.erase(function->name.arn());
  ++generation_;
}

const Trigger* Registry::find_trigger(std::string_view uuid) const {
  const auto found = triggers_.find(uuid);
  return found == triggers_.end() ? nullptr : &found->second;
}

aws::Result<> Registry::put(Trigger trigger) {
  for (const auto& [uuid, other] : triggers_) {
    if (uuid == trigger.uuid || other.queue_arn != trigger.queue_arn || other.function_arn != trigger.function_arn) {
      continue;
    }
    return aws::error(aws::Code::lambda_resource_conflict,
                      "An event source mapping with SQS arn (\" {} \") and function (\" {} \") already exists. Please "
                      "update or delete the existing mapping with UUID {}",
                      other.queue_arn, short_name(other.function().function), uuid);
  }
  if (triggers_.size() >= max_triggers && !triggers_.contains(trigger.uuid)) {
    return aws::error(aws::Code::invalid_parameter_value,
                      "The server has {} event source mappings, which is the limit.", max_triggers);
  }
  catalog_.commons().changes.put(trigger_key(trigger.uuid), json_record(trigger));
  Trigger& kept = triggers_[trigger.uuid];
  kept = std::move(trigger);
  ++generation_;
  return {};
}

void Registry::erase_trigger(std::string_view uuid) {
  catalog_.commons().changes.erase(trigger_key(uuid));
  triggers_.erase(std::string(uuid));
  ++generation_;
}

void Registry::load(const queue::Scan& scan) {
  std::map<queue::QueueId, Versions> versions;
  scan(range_of(RecordType::function_version), [&](const Record& record) {
    const auto version = std::make_shared<const Version>(read_json_record<Version>(record));
    versions[queue::fields_of(record.key).queue][version->number] = version;
  });
  scan(range_of(RecordType::function), [&](const Record& record) {
    queue::Queue* events = catalog_.find(queue::fields_of(record.key).queue);
    if (events == nullptr || !versions[events->id].contains(0)) throw DamagedRecord("a function is incomplete");
    functions_[events->name.arn()] = std::make_shared<const Function>(
        Function{read_json_record<Particulars>(record), events->id, events->name, std::move(versions[events->id]),
                 catalog_.commons().meters.share(events->name)});
    prepare_event_queue(*events);
  });
  scan(range_of(RecordType::trigger), [&](const Record& record) {
    const auto trigger = read_json_record<Trigger>(record);
    if (!queue::QueueName::from_arn(trigger.queue_arn) || !Address::from_arn(trigger.function_arn) ||
        !trigger.validate())
      throw DamagedRecord("a trigger is not valid");
    triggers_[trigger.uuid] = trigger;
  });
}

void Registry::clear(Timestamp now) {
  while (!functions_.empty()) erase(functions_.begin()->second->name, now);
  while (!triggers_.empty()) erase_trigger(triggers_.begin()->first);
}

bool Registry::accept(const queue::QueueName& target, std::span<const Bytes> parcels, queue::Turn& turn) {
  const auto address = Address::from_arn(target.arn());
  const FunctionPointer function = address ? find(*address).value_or(nullptr) : nullptr;
  if (!function) return false;
  queue::Queue& events = *catalog_.find(function->id);
  for (const Bytes& parcel : parcels) {
    for (const queue::Traveller& traveller : queue::ParcelContents::decode(*parcel).travellers) {
      accept_event(*function, events, address->qualifier, traveller.message, turn.now);
    }
  }
  return true;
}

queue::Outcome<std::optional<Function>> function_at(queue::Catalog& catalog, queue::Turn& /*turn*/,
                                                    const Address& address) {
  const FunctionPointer found = catalog.annex<Registry>().find(address).value_or(nullptr);
  if (!found) return std::nullopt;
  Function function = *found;
  const std::array used{found->versions.at(0), found->resolve(address.qualifier), found->resolve(address.qualifier, 0)};
  std::erase_if(function.versions, [&](const auto& entry) { return std::ranges::count(used, entry.second) == 0; });
  return function;
}

}  // namespace nixie::functions
