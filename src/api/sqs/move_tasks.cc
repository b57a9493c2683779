// StartMessageMoveTask, ListMessageMoveTasks and CancelMessageMoveTask.
#include <algorithm>

#include "api/services.h"
#include "api/sqs/shapes.h"
#include "queue/catalog.h"
#include "queue/moving.h"
#include "queue/queue.h"
#include "shard/ask.h"

namespace nixie::api::sqs {
namespace {

using aws::Code;
using queue::MoveTask;

constexpr std::size_t most_active_tasks = 100;

// A task handle is this, as JSON in base64.
struct TaskName {
  std::string id;
  std::string source_arn;

  void describe(auto& field) {
    field("taskId", id);
    field("sourceArn", source_arn);
  }
};

std::string handle_of(const MoveTask& task, const queue::QueueName& source) {
  std::string json;
  TaskName name{task.id.text(), source.arn()};
  aws::encode(*aws::make_json_writer(json), "", name);
  return to_base64(json);
}

std::optional<TaskName> parse_handle(std::string_view handle) {
  const auto json = from_base64(handle);
  const auto document = aws::parse_json(json.value_or("?"));
  if (!document) return std::nullopt;
  const auto name = aws::Decoder(aws::UnknownMembers::ignore).decode<TaskName>(*document);
  return name && !name->id.empty() ? std::optional(*name) : std::nullopt;
}

struct StartRequest {
  std::string source_arn;
  std::string destination_arn;
  std::optional<std::int64_t> per_second;

  void describe(auto& field) {
    field("SourceArn", source_arn);
    field("DestinationArn", destination_arn);
    field("MaxNumberOfMessagesPerSecond", per_second);
  }
};

struct Handle {
  std::string text;

  void describe(auto& field) { field("TaskHandle", text); }
};

struct ListRequest {
  std::string source_arn;
  std::optional<std::int64_t> max_results;

  void describe(auto& field) {
    field("SourceArn", source_arn);
    field("MaxResults", max_results);
  }
};

struct ListedTask {
  MoveTask task;
  queue::QueueName source;

  void describe(auto& field) {
    if (task.status == MoveTask::Status::running) field("TaskHandle", handle_of(task, source));
    field("Status", task.status_name());
    field("SourceArn", source.arn());
    if (task.destination) field("DestinationArn", task.destination->arn());
    if (task.per_second > 0) field("MaxNumberOfMessagesPerSecond", task.per_second);
    field("ApproximateNumberOfMessagesMoved", task.moved);
    field("ApproximateNumberOfMessagesToMove", task.to_move);
    if (task.status == MoveTask::Status::failed) field("FailureReason", task.failure);
    field("StartedTimestamp", epoch_millis(task.started_at));
  }
};

struct TaskList {
  std::vector<ListedTask> results;

  void describe(auto& field) { field(aws::Name{"Results", "ListMessageMoveTasksResultEntry"}, results); }
};

struct Cancelled {
  std::uint64_t moved = 0;

  void describe(auto& field) { field("ApproximateNumberOfMessagesMoved", moved); }
};

std::unexpected<aws::Error> no_such_resource(std::string_view parameter) {
  return aws::error(Code::resource_not_found, "The resource that you specified for the {} parameter doesn't exist.",
                    parameter);
}

Reply<> on_resource(Call& call, const queue::QueueName& name, std::string_view parameter,
                    std::function<aws::Result<>(queue::Queue&, Timestamp)> work) {
  return call.on_owner(name,
                       [&name, parameter, work = std::move(work)](queue::Catalog& catalog, queue::Turn& turn) -> Step {
                         queue::Queue* queue = catalog.find(name);
                         if (queue == nullptr) return no_such_resource(parameter);
                         NIXIE_TRY(work(*queue, turn.now));
                         return {};
                       });
}

struct MoveSurvey {
  bool has_source = false;
  bool feeds_source = false;
  bool has_destination = false;
  std::size_t active_tasks = 0;
};

queue::Outcome<MoveSurvey> survey_for_move(queue::Catalog& catalog, queue::Turn& /*turn*/,
                                           const queue::QueueName& source,
                                           const std::optional<queue::QueueName>& destination) {
  MoveSurvey survey;
  catalog.for_each("", "", [&](const queue::Queue& queue) {
    survey.has_source |= queue.name == source;
    survey.feeds_source |= queue.config.dead_letters_to(source);
    survey.has_destination |= queue.name == destination;
    survey.active_tasks += has_active_move_task(queue) && queue.name.region() == source.region() ? 1 : 0;
    return true;
  });
  return survey;
}

Reply<Handle> start_message_move_task(Call& call, StartRequest& request) {
  const auto source = queue_with_arn("SourceArn", request.source_arn);
  NIXIE_CO_TRY(source);
  NIXIE_CO_TRY(check_between("MaxNumberOfMessagesPerSecond", request.per_second, 1, 500));
  MoveTask task{.id = Uuid::random(), .per_second = static_cast<std::uint32_t>(request.per_second.value_or(0))};
  if (!request.destination_arn.empty()) {
    const auto destination = queue_with_arn("DestinationArn", request.destination_arn);
    NIXIE_CO_TRY(destination);
    task.destination = *destination;
  }
  auto allowed = require_moving(call, *source, task.destination);
  NIXIE_CO_TRY(co_await allowed);

  auto surveyed = shard::ask_every_shard<survey_for_move>(call, *source, task.destination);
  auto parts = co_await surveyed;
  NIXIE_CO_TRY(parts);
  std::size_t active = 0;
  for (const MoveSurvey& part : *parts) active += part.active_tasks;
  if (std::ranges::none_of(*parts, &MoveSurvey::has_source)) co_return no_such_resource("SourceArn");
  if (std::ranges::none_of(*parts, &MoveSurvey::feeds_source)) {
    co_return aws::error(Code::invalid_parameter_value, "Source queue must be configured as a Dead Letter Queue.");
  }
  if (task.destination && std::ranges::none_of(*parts, &MoveSurvey::has_destination))
    co_return no_such_resource("DestinationArn");
  NIXIE_CO_TRY(check_destination(*source, task.destination));
  if (active >= most_active_tasks) {
    co_return aws::error(Code::over_limit, "There are {} active move tasks, which is the limit.", most_active_tasks);
  }

  auto started = on_resource(call, *source, "SourceArn",
                             [&](queue::Queue& queue, Timestamp now) { return start_move_task(queue, task, now); });
  NIXIE_CO_TRY(co_await started);
  co_return Handle{handle_of(task, *source)};
}

Reply<TaskList> list_message_move_tasks(Call& call, ListRequest& request) {
  const auto source = queue_with_arn("SourceArn", request.source_arn);
  NIXIE_CO_TRY(source);
  NIXIE_CO_TRY(check_between("MaxResults", request.max_results, 1, 10));
  TaskList list;
  auto listed = on_resource(call, *source, "SourceArn", [&](queue::Queue& queue, Timestamp) {
    for (const MoveTask& task : queue.move_tasks) {
      if (std::ssize(list.results) < request.max_results.value_or(1)) list.results.push_back({task, queue.name});
    }
    return aws::Result<>();
  });
  NIXIE_CO_TRY(co_await listed);
  co_return list;
}

Reply<Cancelled> cancel_message_move_task(Call& call, Handle& request) {
  if (request.text.empty()) co_return aws::missing_parameter("TaskHandle");
  const auto name = parse_handle(request.text);
  const auto source = name ? queue::QueueName::from_arn(name->source_arn) : std::nullopt;
  if (!source) co_return aws::error(Code::invalid_parameter_value, "Value for parameter TaskHandle is invalid.");
  call.intent.rights.push_back({"sqs:CancelMessageMoveTask", source->arn()});
  auto allowed = require_declared(call);
  NIXIE_CO_TRY(co_await allowed);
  Cancelled reply;
  auto cancelled = on_resource(call, *source, "SourceArn", [&](queue::Queue& queue, Timestamp) -> aws::Result<> {
    const auto moved = cancel_move_task(queue, name->id);
    NIXIE_TRY(moved);
    reply.moved = *moved;
    return {};
  });
  NIXIE_CO_TRY(co_await cancelled);
  co_return reply;
}

}  // namespace

void add_move_tasks(Actions& actions) {
  actions.add<start_message_move_task>("StartMessageMoveTask");
  actions.add<list_message_move_tasks>("ListMessageMoveTasks");
  actions.add<cancel_message_move_task>("CancelMessageMoveTask");
}

}  // namespace nixie::api::sqs
