#include "api/lambda/shapes.h"

#include "shard/ask.h"

namespace nixie::api::lambda {
namespace {

aws::Result<Address> address_within(const Call& call, const Target& target, Qualifiers allowed) {
  auto address = target.address(call);
  if (address && allowed == Qualifiers::only_latest && address->qualifier_or_latest() != functions::latest_version) {
    return aws::invalid_value("FunctionName", address->arn(), "This action takes no version or alias.");
  }
  return address;
}

queue::Outcome<std::optional<functions::Trigger>> trigger_named(queue::Catalog& catalog, queue::Turn& /*turn*/,
                                                                const std::string& uuid) {
  const functions::Trigger* found = catalog.annex<Registry>().find_trigger(uuid);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::unexpected<aws::Error> no_such_trigger(std::string_view uuid) {
  return aws::error(aws::Code::resource_not_found, "The event source mapping {} does not exist.", aws::excerpt(uuid));
}

}  // namespace

aws::Result<Address> Target::address(const Call& call) const {
  if (name.empty()) return aws::missing_parameter("FunctionName");
  auto parsed = Address::parse(name, call.region, account_id);
  if (!parsed || qualifier.empty()) return parsed;
  if (!functions::is_qualifier(qualifier)) {
    return aws::invalid_value("Qualifier", qualifier, "Give $LATEST, a version's number or an alias.");
  }
  if (!parsed->qualifier.empty() && parsed->qualifier != qualifier) {
    return aws::error(aws::Code::invalid_parameter_value,
                      "The derived qualifier from the function name does not match the specified qualifier.");
  }
  parsed->qualifier = qualifier;
  return parsed;
}

Reply<Found> find_function(Call& call, const Target& target, Qualifiers allowed) {
  auto address = address_within(call, target, allowed);
  NIXIE_CO_TRY(address);
  Found found{std::move(*address)};
  auto looked = call.on_owner(found.address.function, [&](queue::Catalog& catalog, queue::Turn&) -> Step {
    auto function = catalog.annex<Registry>().find(found.address);
    NIXIE_TRY(function);
    found.function = std::move(*function);
    return {};
  });
  NIXIE_CO_TRY(co_await looked);
  found.version = found.function->resolve(found.address.qualifier);
  co_return found;
}

Reply<Nothing> change_function(Call& call, const Target& target, Qualifiers allowed, Edit edit, std::string_view zip) {
  const auto address = address_within(call, target, allowed);
  NIXIE_CO_TRY(address);
  auto changed = change_registry(call, address->function, [&](Registry& registry, Timestamp now) -> aws::Result<> {
    auto before = registry.find(*address);
    NIXIE_TRY(before);
    Function function = **before;
    NIXIE_TRY(edit(function, *address, now));
    return registry.replace(std::move(function), zip);
  });
  NIXIE_CO_TRY(co_await changed);
  co_return Nothing();
}

std::string trigger_in(std::string_view arn) {
  constexpr std::string_view kind = ":event-source-mapping:";
  const std::size_t at = arn.find(kind);
  return std::string(at == std::string_view::npos ? "" : arn.substr(at + kind.size()));
}

Reply<functions::Trigger> find_trigger(Call& call, const std::string& uuid) {
  auto asked = shard::ask_every_shard<trigger_named>(call, uuid);
  auto answers = co_await asked;
  NIXIE_CO_TRY(answers);
  for (std::optional<functions::Trigger>& trigger : *answers) {
    if (trigger && trigger->queue().region() == call.region) co_return std::move(*trigger);
  }
  co_return no_such_trigger(uuid);
}

Reply<functions::Trigger> change_trigger(Call& call, const std::string& uuid,
                                         std::function<aws::Result<>(functions::Trigger&, Timestamp)> edit) {
  auto looked = find_trigger(call, uuid);
  auto trigger = co_await looked;
  NIXIE_CO_TRY(trigger);
  auto changed = change_registry(call, trigger->queue(), [&](Registry& registry, Timestamp now) -> aws::Result<> {
    const functions::Trigger* current = registry.find_trigger(uuid);
    if (current == nullptr) return no_such_trigger(uuid);
    trigger = *current;
    NIXIE_TRY(edit(*trigger, now));
    return registry.put(*trigger);
  });
  NIXIE_CO_TRY(co_await changed);
  co_return trigger;
}

Reply<> change_registry(Call& call, queue::QueueName owner, std::function<aws::Result<>(Registry&, Timestamp)> work) {
  auto changed = call.on_owner(owner, [&](queue::Catalog& catalog, queue::Turn& turn) -> Step {
    NIXIE_TRY(work(catalog.annex<Registry>(), turn.now));
    return {};
  });
  aws::Result<> result = co_await changed;
  call.backend.functions.note_change();
  co_return result;
}

aws::Result<> check_revision(const std::string& expected, const std::string& actual) {
  if (expected.empty() || expected == actual) return {};
  return aws::error(aws::Code::lambda_precondition_failed,
                    "The Revision Id provided does not match the latest Revision Id. Call the GetFunction/GetAlias API "
                    "to retrieve the latest Revision Id");
}

aws::Result<Page> Page::start(std::string name, const Paging& paging, std::int64_t most) {
  NIXIE_TRY(functions::check_range("MaxItems", paging.max_items, 1, 10'000));
  auto after = from_base64(paging.marker);
  if (!after) return aws::invalid_value("Marker", paging.marker, "It does not come from this listing.");
  return Page{std::move(name), std::move(*after),
              static_cast<std::size_t>(std::min(most, paging.max_items.value_or(most)))};
}

void Page::keep(std::string key, std::string json) {
  items.emplace(std::move(key), std::move(json));
  if (items.size() > most + 1) items.erase(std::prev(items.end()));
}

void Page::merge(std::vector<Page> others) {
  for (Page& other : others) {
    for (auto& [key, json] : other.items) keep(key, std::move(json));
  }
}

std::string new_revision() {
  return Uuid::random().text();
}

}  // namespace nixie::api::lambda
