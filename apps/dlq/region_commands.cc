#include "base/text.h"
#include "commands.h"
#include "format.h"
#include "redrive/region/alerts.h"
#include "redrive/region/doctor.h"
#include "redrive/region/setup.h"
#include "redrive/wording.h"
#include "table.h"

namespace nixie::dlq {
namespace {

using client::JsonWriter;
using redrive::Survey;

Status note_gaps(const Survey& survey) {
  for (const auto& [name, reason] : survey.unreadable)
    note(fmt::format("left out {}: {}", name, reason), Style::yellow);
  if (!survey.unserved.empty()) note("this server does not list " + join(survey.unserved), Style::dim);
  return survey.unreadable.empty() ? Status::done : Status::incomplete;
}

void write_dlq(JsonWriter& json, const client::QueueInfo& dlq, const redrive::Sources& sources) {
  json.object().field("name", dlq.arn.resource).field("arn", dlq.arn.text()).key("messages").count(dlq.depth.total());
  json.key("in_flight").count(dlq.depth.in_flight).key("retention_seconds").number(dlq.retention.count() / 1000);
  json.key("sources").strings(sources.queues).key("subscriptions").array();
  for (const client::Subscription& subscription : sources.subscriptions) json.string(subscription.arn);
  json.end().key("functions").strings(sources.functions).key("on_failure").strings(sources.on_failure).end();
}

Refusable<> make_changes(Service& service, const Options& options, const redrive::Notify& on_change) {
  const bool alerts = options.arguments.has("notify");
  const auto recipient = alerts ? redrive::Recipient::parse(options.arguments.get("notify")) : redrive::Recipient();
  NIXIE_TRY(recipient);
  const redrive::Setup setup{options.target, options.arguments.get("dlq"), options.max_receives, options.dry_run};
  const auto dlq = redrive::set_up(service.sqs, setup, on_change);
  NIXIE_TRY(dlq);
  // AWS has one point a minute.
  const std::chrono::seconds period(service.uses_nixie(options) ? 10 : 60);
  if (alerts)
    NIXIE_TRY(redrive::set_up_alert(service.connection, {*dlq, *recipient, period, options.dry_run}, on_change));
  return {};
}

}  // namespace

Refusable<Status> list_dlqs(const Options& options) {
  auto service = Service::open(options);
  NIXIE_TRY(service);
  auto survey = redrive::survey_region((*service)->sqs, false);
  NIXIE_TRY(survey);
  std::vector<std::vector<std::string>> rows{{"DLQ", "MESSAGES", "IN FLIGHT", "RETENTION", "SOURCES"}};
  JsonWriter json;
  json.array();
  for (const auto& [name, sources] : survey->sources) {
    const auto found = survey->queues.find(name);
    if (found == survey->queues.end()) {
      if (!survey->unreadable.contains(name)) {
        note(fmt::format("{} is the DLQ of {}, but does not exist", name, join(sources.labels())), Style::yellow);
      }
      continue;
    }
    const client::QueueInfo& dlq = found->second;
    rows.push_back({name, grouped(dlq.depth.total()), grouped(dlq.depth.in_flight),
                    redrive::describe_duration(dlq.retention), join(sources.labels())});
    write_dlq(json, dlq, sources);
  }
  const std::string none = fmt::format("Nothing in {} has a DLQ.\n", (*service)->connection.settings().region);
  NIXIE_TRY(options.json ? print_json(json.finish()) : print(rows.size() > 1 ? table(rows) : none));
  return note_gaps(*survey);
}

Refusable<Status> doctor(const Options& options) {
  auto service = Service::open(options);
  NIXIE_TRY(service);
  auto survey = redrive::survey_region((*service)->sqs, true);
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
  for (const auto& [check, subject, problem, fix] : findings) {
    text += fmt::format("{}: {}\n  fix: {}\n", styled(subject, Style::bold), styled(problem), styled(fix, Style::cyan));
    json.object().field("check", check).field("subject", subject).field("problem", problem).field("fix", fix).end();
  }
  text += fmt::format("{} problem{} in {}\n", findings.size(), findings.size() == 1 ? "" : "s", survey->region);
  NIXIE_TRY(options.json ? print_json(json.finish()) : print(text));
  if (!on_nixie) note("expiry is judged from up to ten messages of each DLQ", Style::dim);
  return note_gaps(*survey);
}

Refusable<Status> set_up(const Options& options) {
  auto service = Service::open(options);
  NIXIE_TRY(service);
  std::vector<std::string> changes;
  const Refusable<> result = make_changes(**service, options, [&](const std::string& one) { changes.push_back(one); });
  const std::string name = options.target.empty() ? options.arguments.get("dlq") : options.target;
  std::string text = changes.empty() && result ? styled(name + " is already set up") + '\n' : "";
  for (const std::string& change : changes)
    text += fmt::format("{}{}\n", options.dry_run ? "would " : "", styled(change));
  JsonWriter json;
  json.object().key("changes").strings(changes).key("dry_run").boolean(options.dry_run);
  NIXIE_TRY(options.json ? print_json(json.finish()) : print(text));
  NIXIE_TRY(result);
  return Status::done;
}

}  // namespace nixie::dlq
