#pragma once

#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "api/lambda/routes.h"
#include "functions/registry.h"
#include "functions/workers/runner.h"

// What Lambda's actions share.
namespace nixie::api::lambda {

using functions::Address;
using functions::Function;
using functions::FunctionPointer;
using functions::Registry;
using functions::VersionPointer;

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

// The UUID in a trigger's ARN; empty for any other text.
[[nodiscard]] std::string trigger_in(std::string_view arn);

// A trigger belongs to the region of its queue.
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

// Keeps, of the items that it is offered in any order, those that come next after a marker. A plain value, so that it
// can go round the shards.
struct Page {
  std::string name;
  std::string after;
  std::size_t most = 0;
  std::map<std::string, std::string> items;  // as JSON, by key; one more than `most` shows that there are more

  [[nodiscard]] static aws::Result<Page> start(std::string name, const Paging& paging, std::int64_t most = 50);

  // False if no later key could be kept.
  bool offer(std::string key, auto item) {
    if (items.size() > most && key > items.rbegin()->first) return false;
    if (key > after) keep(std::move(key), aws::to_json(item));
    return true;
  }

  void keep(std::string key, std::string json);
  void merge(std::vector<Page> others);

  void describe(auto& field) {
    std::vector<aws::RawJson> shown;
    for (auto& [key, json] : items | std::views::take(most)) shown.push_back({std::move(json)});
    field(name.c_str(), aws::EvenIfEmpty{shown});
    if (items.size() > most) field("NextMarker", to_base64(std::next(items.rbegin())->first));
  }
};

}  // namespace nixie::api::lambda
