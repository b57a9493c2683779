#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/lambda/routes.h"
#include "functions/registry.h"
#include "functions/runner.h"

// What Lambda's actions share.
namespace nixie::api::lambda {

using functions::Address;
using functions::Function;
using functions::FunctionPointer;
using functions::Registry;
using functions::VersionPointer;
using queue::StringMap;

// How a request names a function, or one of its versions or aliases.
struct Target {
  std::string name;
  std::string qualifier;

  [[nodiscard]] aws::Result<Address> address(const Call& call) const;

  void describe(auto& field) {
    field("FunctionName", name);
    field("Qualifier", qualifier);
  }
};

// A function, and what a request's qualifier leads to.
struct Found {
  Address address;
  FunctionPointer function;
  VersionPointer version;
};

// Some actions concern a whole function or its $LATEST, and so refuse any other qualifier.
enum class Qualifiers { any, only_latest };

Reply<Found> find_function(Call& call, const Target& target, Qualifiers allowed = Qualifiers::any);

// Stores what `edit` makes of a copy of the function, unless it fails. `zip` is the new code of $LATEST, if any.
using Edit = std::function<aws::Result<>(Function& function, const Address& address, Timestamp now)>;
Reply<Nothing> change_function(Call& call, const Target& target, Qualifiers allowed, Edit edit,
                               std::string_view zip = {});

// The same two, for a trigger of the request's region.
Reply<functions::Trigger> find_trigger(Call& call, const std::string& uuid);
Reply<functions::Trigger> change_trigger(Call& call, const std::string& uuid,
                                         std::function<aws::Result<>(functions::Trigger&, Timestamp now)> edit);

// Runs `work` on the shard of `owner`, and then lets the workers know.
Reply<> change_registry(Call& call, queue::QueueName owner,
                        std::function<aws::Result<>(Registry&, Timestamp now)> work);

// A request's RevisionId, if it has one, must be the resource's.
[[nodiscard]] aws::Result<> check_revision(const std::string& expected, const std::string& actual);
[[nodiscard]] std::string new_revision();

template <class Value>
void assign_if_given(Value& setting, const std::optional<Value>& given) {
  if (given) setting = *given;
}

[[nodiscard]] inline std::optional<std::string_view> unless_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// A structure of one member.
template <class Value>
struct Only {
  const char* name;
  Value value;

  void describe(auto& field) { field(name, value); }
};

struct Paging {
  std::string marker;
  std::optional<std::int64_t> max_items;

  void describe(auto& field) {
    field("Marker", marker);
    field("MaxItems", max_items);
  }
};

struct ListRequest {
  Target target;
  Paging paging;

  void describe(auto& field) {
    target.describe(field);
    paging.describe(field);
  }
};

// Keeps, of the items that it is offered in any order, those that come next after a marker.
template <class Item>
class Page {
 public:
  [[nodiscard]] static aws::Result<Page> start(const char* name, const Paging& paging, std::int64_t most = 50) {
    NIXIE_TRY(functions::check_range("MaxItems", paging.max_items, 1, 10'000));
    auto after = from_base64(paging.marker);
    if (!after) return aws::invalid_value("Marker", paging.marker, "It does not come from this listing.");
    return Page(name, std::move(*after), std::min(most, paging.max_items.value_or(most)));
  }

  // False if no later key could be kept.
  bool offer(std::string key, Item item) {
    if (key <= after_) return true;
    const auto added = items_.emplace(std::move(key), std::move(item)).first;
    if (items_.size() <= most_) return true;
    const bool kept = added != std::prev(items_.end());
    items_.erase(std::prev(items_.end()));
    more_ = true;
    return kept;
  }

  void describe(auto& field) {
    std::vector<Item> items;
    items.reserve(items_.size());
    for (auto& [key, item] : items_) items.push_back(std::move(item));
    field(name_, aws::EvenIfEmpty{items});
    if (more_) field("NextMarker", to_base64(items_.rbegin()->first));
  }

 private:
  Page(const char* name, std::string after, std::size_t most) : name_(name), after_(std::move(after)), most_(most) {}

  const char* name_;
  std::string after_;
  std::size_t most_;
  std::map<std::string, Item> items_;
  bool more_ = false;
};

}  // namespace nixie::api::lambda
