#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "functions/function.h"
#include "functions/trigger.h"
#include "queue/annex.h"
#include "queue/catalog.h"

namespace nixie::functions {

// A shard's functions and triggers, and their records. Each function has a hidden queue of its name: see events.h.
class Registry final : public queue::Annex {
 public:
  using Triggers = std::map<std::string, Trigger, std::less<>>;  // by UUID

  explicit Registry(queue::Catalog& catalog);

  // New after every change, and after every load.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  // Null if there is none.
  [[nodiscard]] FunctionPointer find(const queue::QueueName& name) const;

  // Fails unless the function exists and has that version or alias.
  [[nodiscard]] aws::Result<FunctionPointer> find(const Address& address) const;

  // The resource policy of the function, version or alias with this ARN; empty if there is none.
  [[nodiscard]] std::string policy_of(const queue::QueueName& name) const;

  // In name order, the functions whose ARN starts with `prefix`, until `visit` returns false.
  void for_each(std::string_view prefix, const std::function<bool(const FunctionPointer&)>& visit) const;

  // `zip` is the code of its $LATEST.
  [[nodiscard]] aws::Result<> create(Function function, std::string_view zip, Timestamp now);

  // Stores a changed copy of a function. `zip` is the code of its $LATEST, if that is new. Code that no version has
  // any longer is erased.
  [[nodiscard]] aws::Result<> replace(Function function, std::string_view zip = {});

  // With the events that wait for it.
  void erase(const queue::QueueName& name, Timestamp now);

  [[nodiscard]] const Triggers& triggers() const { return triggers_; }
  [[nodiscard]] const Trigger* find_trigger(std::string_view uuid) const;  // null if there is none

  // Adds it, or replaces the one of its UUID.
  [[nodiscard]] aws::Result<> put(Trigger trigger);
  void erase_trigger(std::string_view uuid);

  void load(const queue::Scan& scan) override;
  void clear(Timestamp now) override;
  bool accept(const queue::QueueName& target, std::span<const Bytes> parcels, queue::Turn& turn) override;

 private:
  using Versions = std::map<std::int64_t, VersionPointer>;

  [[nodiscard]] aws::Result<> check_room_for(std::string_view zip) const;
  void store(Function function, const Versions& before, std::string_view zip);
  void erase_unused(queue::QueueId id, const Versions& before, const Versions& after);

  queue::Catalog& catalog_;
  std::map<std::string, FunctionPointer, std::less<>> functions_;  // by ARN
  Triggers triggers_;
  std::uint64_t generation_;
};

// For shard/ask.h: a copy of a function with only $LATEST and the versions that the address can lead to, if it exists.
[[nodiscard]] queue::Outcome<std::optional<Function>> function_at(queue::Catalog& catalog, queue::Turn& turn,
                                                                  const Address& address);

}  // namespace nixie::functions
