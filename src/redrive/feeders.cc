#include "redrive/feeders.h"

#include <algorithm>

namespace nixie::redrive {
namespace {

// Messages name these, and each costs calls.
constexpr std::size_t max_named_feeders = 1000;

std::unexpected<client::CallError> too_many_feeders() {
  return std::unexpected(client::CallError{{fmt::format("the messages name more than {} sources", max_named_feeders)}});
}

}  // namespace

bool Feeders::can_do_without(const client::CallError& error) const {
  return is_unserved(error) || (named_ && error.kind == client::CallError::Kind::denied);
}

const client::Called<std::vector<client::Subscription>>& Feeders::subscriptions() {
  if (!subscriptions_) subscriptions_ = find_subscriptions();
  return *subscriptions_;
}

client::Called<std::vector<client::Subscription>> Feeders::find_subscriptions() {
  auto all = client::describe_subscriptions(connection_, dlq_.region);
  if (all) std::erase_if(*all, [dlq = dlq_.text()](const client::Subscription& one) { return one.dlq != dlq; });
  if (all || !can_do_without(all.error())) return all;
  if (!named_ || !client::is_subscription(*named_)) return {};
  const auto one = subscription(*named_);
  NIXIE_TRY(one);
  return std::vector{**one};
}

const client::Called<std::vector<std::string>>& Feeders::functions() {
  if (!functions_) functions_ = find_functions();
  return *functions_;
}

client::Called<std::vector<std::string>> Feeders::find_functions() {
  auto all = client::list_functions(connection_, dlq_.region);
  if (!all && !can_do_without(all.error())) return std::unexpected(all.error());
  if (all) all_functions_ = std::move(*all);
  std::vector<std::string> arns;
  for (const client::Function& function : all_functions_) {
    if (function.dlq == dlq_.text()) arns.emplace_back(client::unqualified(function.arn));
  }
  return arns;
}

client::Called<bool> Feeders::has_function(const std::string& arn) {
  if (const auto known = by_function_.find(arn); known != by_function_.end()) return known->second;
  if (by_function_.size() == max_named_feeders) return too_many_feeders();
  return by_function_.emplace(arn, look_at_function(arn)).first->second;
}

client::Called<bool> Feeders::look_at_function(const std::string& arn) {
  const auto parsed = aws::Arn::parse(arn);
  if (!parsed || parsed->service != "lambda" || parsed->region != dlq_.region) return false;
  if (named_ && client::unqualified(named_->text()) == client::unqualified(arn)) return true;
  const auto destinations = client::list_failure_destinations(connection_, dlq_.region, {{arn}});
  if (destinations && std::ranges::count(*destinations, dlq_.text(), &client::FailureDestination::destination) > 0) {
    return true;
  }
  const auto function = client::describe_function(connection_, dlq_.region, arn);
  if (function && function->dlq == dlq_.text()) return true;
  if (!destinations && !is_unserved(destinations.error())) return std::unexpected(destinations.error());
  if (!function && !is_unserved(function.error())) return std::unexpected(function.error());
  return false;
}

client::Called<const client::Subscription*> Feeders::subscription(const aws::Arn& arn) {
  auto known = by_subscription_.find(arn);
  if (known == by_subscription_.end()) {
    if (by_subscription_.size() == max_named_feeders) return too_many_feeders();
    known = by_subscription_.emplace(arn, client::describe_subscription(connection_, arn)).first;
  }
  NIXIE_TRY(known->second);
  return &*known->second;
}

bool Feeders::may_exist() {
  if (!functions() || !functions()->empty() || !subscriptions() || !subscriptions()->empty()) return true;
  const auto destinations = client::list_failure_destinations(connection_, dlq_.region, all_functions_);
  if (!destinations) return !is_unserved(destinations.error());
  return std::ranges::count(*destinations, dlq_.text(), &client::FailureDestination::destination) > 0;
}

}  // namespace nixie::redrive
