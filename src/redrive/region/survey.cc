#include "redrive/region/survey.h"

#include <array>

#include "redrive/feeders.h"
#include "triage/dead_letter.h"

namespace nixie::redrive {
namespace {

constexpr std::size_t max_survey_calls = 16;

template <class T>
std::optional<T> keep_list(Survey& survey, const std::string& name, client::Called<T> list) {
  if (list) return std::move(*list);
  if (is_unserved(list.error())) {
    survey.unserved.push_back(name);
    return T();
  }
  survey.unreadable.emplace("all " + name, list.error().message);
  return std::nullopt;
}

void gather_sources(Survey& survey) {
  for (const auto& [name, queue] : survey.queues) {
    if (queue.policy) survey.sources[queue.policy->target.resource].queues.push_back(name);
  }
  const auto add = [&](const auto& list, auto dlq, auto into, auto value) {
    for (std::size_t i = 0; list && i < list->size(); ++i) {
      const auto name = survey.local_queue(std::invoke(dlq, (*list)[i]));
      if (name) (survey.sources[*name].*into).push_back(std::invoke(value, (*list)[i]));
    }
  };
  add(survey.subscriptions, &client::Subscription::dlq, &Sources::subscriptions, std::identity());
  add(survey.functions, &client::Function::dlq, &Sources::functions, &client::Function::arn);
  add(survey.destinations, &client::FailureDestination::destination, &Sources::on_failure,
      &client::FailureDestination::function);
}

}  // namespace

std::string label_of(const client::Subscription& subscription) {
  std::string_view endpoint = subscription.endpoint;
  if (endpoint.starts_with("arn:")) endpoint = triage::source_name(endpoint);
  if (subscription.protocol.starts_with("http")) {
    endpoint.remove_prefix(std::min(endpoint.size(), subscription.protocol.size() + 3));
    endpoint = endpoint.substr(0, endpoint.find_first_of("/?"));
    endpoint.remove_prefix(endpoint.rfind('@') + 1);
  }
  return fmt::format("{} -> {}", triage::source_name(subscription.topic), endpoint);
}

std::vector<std::string> Sources::labels() const {
  std::vector<std::string> all = queues;
  for (const client::Subscription& one : subscriptions) all.push_back(label_of(one));
  for (const std::string& arn : functions) all.emplace_back(triage::source_name(arn));
  for (const std::string& arn : on_failure) all.push_back(fmt::format("{} (on failure)", triage::source_name(arn)));
  return all;
}

std::optional<std::string> Survey::local_queue(std::string_view arn) const {
  const auto queue = aws::Arn::parse(arn);
  if (!queue || queue->service != "sqs" || queue->region != region) return std::nullopt;
  if (!queues.empty() && queue->account != queues.begin()->second.arn.account) return std::nullopt;
  return queue->resource;
}

Fallible<Survey> survey_region(client::Sqs& sqs, bool whole) {
  client::Connection& connection = sqs.connection();
  Survey survey{connection.settings().region};
  const std::string& region = survey.region;
  auto queues = sqs.list_queues(region);
  NIXIE_TRY(queues);
  connection.for_each(*queues, max_survey_calls, [&](const client::QueueArn& queue, auto done) {
    sqs.describe(queue, [&, done](client::Called<client::QueueInfo> info) {
      if (info) {
        survey.queues.emplace(queue.resource, std::move(*info));
      } else if (info.error().kind != client::CallError::Kind::missing) {
        survey.unreadable.emplace(queue.resource, info.error().message);
      }
      done();
    });
  });
  survey.subscriptions = keep_list(survey, "subscriptions", client::describe_subscriptions(connection, region));
  survey.functions = keep_list(survey, "functions", client::list_functions(connection, region));
  if (survey.functions) {
    survey.destinations =
        keep_list(survey, "destinations", client::list_failure_destinations(connection, region, *survey.functions));
    if (whole && !survey.functions->empty())
      survey.triggers = keep_list(survey, "triggers", client::list_triggers(connection, region));
  }
  if (whole) survey.alarms = keep_list(survey, "alarms", client::describe_alarms(connection, region));
  if (std::ranges::count(survey.unserved, "alarms") > 0) survey.alarms.reset();
  gather_sources(survey);
  return survey;
}

}  // namespace nixie::redrive
