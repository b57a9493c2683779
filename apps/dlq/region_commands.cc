#include "commands.h"
#include "redrive/setup.h"
#include "redrive/survey.h"

namespace nixie::dlq {
namespace {

using client::JsonWriter;
using redrive::Survey;

Status note_gaps(const Survey& survey, std::string_view coverage) {
  for (const auto& [name, reason] : survey.unreadable) note(reason, Style::yellow);
  note(coverage, Style::dim);
  return survey.unreadable.empty() ? Status::done : Status::incomplete;
}

}  // namespace

Refusable<Status> list_dlqs(const Options& options) {
  auto service = Service::open(options);
  NIXIE_TRY(service);
  auto survey = redrive::survey_region((*service)->sqs);
  NIXIE_TRY(survey);
  std::vector<std::vector<std::string>> rows{{"DLQ", "MESSAGES", "IN FLIGHT", "RETENTION", "SOURCES"}};
  JsonWriter json;
  json.array();
  for (const auto& [name, sources] : survey->sources) {
    const auto found = survey->queues.find(name);
    if (found == survey->queues.end()) {
      if (!survey->unreadable.contains(name)) {
        note(fmt::format("{} is the DLQ of {}, but does not exist", name, redrive::join(sources)), Style::yellow);
      }
      continue;
    }
    const auto& [arn, depth, retention, policy] = found->second;
    rows.push_back({name, grouped(depth.total()), grouped(depth.in_flight), redrive::describe_duration(retention),
                    redrive::join(sources)});
    json.object().field("name", name).field("arn", arn.text()).key("messages").count(depth.total());
    json.key("in_flight").count(depth.in_flight).key("retention_seconds").number(retention.count() / 1000);
    json.key("sources").strings(sources).end();
  }
  const std::string none = fmt::format("No queue in {} has a DLQ.\n", (*service)->connection.settings().region);
  NIXIE_TRY(options.json ? print_json(json.finish()) : print(rows.size() > 1 ? table(rows) : none));
  return note_gaps(*survey, "Listed: the DLQs of queues. Not listed: those that only subscriptions or functions use.");
}

Refusable<Status> doctor(const Options& options) {
  auto service = Service::open(options);
  NIXIE_TRY(service);
  auto survey = redrive::survey_region((*service)->sqs);
  NIXIE_TRY(survey);
  const bool on_nixie = (*service)->uses_nixie(options);
  std::vector<redrive::Finding> findings = redrive::check_configuration(*survey);
  for (const auto& [name, queue] : survey->queues) {
    if (!survey->sources.contains(name)) continue;
    const auto expiring = redrive::check_expiry((*service)->sqs, queue, on_nixie);
    if (expiring) findings.insert(findings.end(), expiring->begin(), expiring->end());
    if (!expiring) survey->unreadable.emplace(name, expiring.error().message);
  }

  std::string text;
  JsonWriter json;
  json.array();
  for (const auto& [check, queue, problem, fix] : findings) {
    text += fmt::format("{}: {}\n  fix: {}\n", styled(queue, Style::bold), styled(problem), styled(fix, Style::cyan));
    json.object().field("check", check).field("queue", queue).field("problem", problem).field("fix", fix).end();
  }
  text += fmt::format("{} problem{} in {} queues\n", findings.size(), findings.size() == 1 ? "" : "s",
                      survey->queues.size());
  NIXIE_TRY(options.json ? print_json(json.finish()) : print(text));
  return note_gaps(*survey,
                   fmt::format("Checked: queues' DLQs, retention, maxReceiveCount, names and expiry{}. Not checked: "
                               "alarms, subscriptions and functions.",
                               on_nixie ? "" : " (of up to ten messages in each DLQ)"));
}

Refusable<Status> set_up(const Options& options) {
  auto service = Service::open(options);
  NIXIE_TRY(service);
  std::vector<std::string> changes;
  const redrive::Setup setup{options.target, options.arguments.get("dlq"), options.max_receives, options.dry_run};
  const Refusable<> result =
      redrive::set_up((*service)->sqs, setup, [&](const std::string& one) { changes.push_back(one); });
  std::string text = changes.empty() && result ? styled(options.target + " is already set up") + '\n' : "";
  for (const std::string& change : changes)
    text += fmt::format("{}{}\n", options.dry_run ? "would " : "", styled(change));
  JsonWriter json;
  json.object().key("changes").strings(changes).key("dry_run").boolean(options.dry_run);
  NIXIE_TRY(options.json ? print_json(json.finish()) : print(text));
  NIXIE_TRY(result);
  return Status::done;
}

}  // namespace nixie::dlq
