// CreateQueue, GetQueueUrl, PurgeQueue and DeleteQueue.
#include <algorithm>

#include "api/services.h"
#include "api/sqs/attributes.h"
#include "api/sqs/shapes.h"
#include "base/digest.h"
#include "queue/catalog.h"
#include "queue/management.h"
#include "queue/queue.h"

namespace nixie::api::sqs {
namespace {

struct CreateRequest {
  std::optional<std::string> name;
  StringMap attributes;
  StringMap tags;

  void describe(auto& field) {
    field("QueueName", name);
    field(aws::Name{"Attributes", "Attribute"}, attributes);
    field(aws::Name{"tags", "Tag", "Key"}, tags);
  }
};

struct UrlRequest {
  std::string name;
  std::string owner;

  void describe(auto& field) {
    field("QueueName", name);
    field("QueueOwnerAWSAccountId", owner);
  }
};

Reply<QueueRequest> create_queue(Call& call, CreateRequest& request) {
  if (!request.name) co_return aws::missing_parameter("QueueName");
  const queue::QueueName name(call.region, account_id, *request.name);
  auto config = new_config(name, request.attributes, request.tags, call.backend.strict);
  NIXIE_CO_TRY(config);
  auto allowed = require_for_tags(call, name, request.tags);
  NIXIE_CO_TRY(co_await allowed);
  auto checked = check_dead_letter_target(call, name, request.attributes);
  NIXIE_CO_TRY(co_await checked);

  const queue::QueueId id{random64()};
  auto created = call.on_owner(name, [&](queue::Catalog& catalog, queue::Turn& turn) -> Step {
    const queue::Queue* existing = catalog.find(name);
    NIXIE_TRY(existing == nullptr ? catalog.create(id, name, *config, turn.now)
                                  : check_same_attributes(existing->config, *config, request.attributes));
    if (existing == nullptr || std::ranges::includes(existing->config.tags, request.tags)) return {};
    return aws::error(aws::Code::queue_name_exists, "A queue already exists with the same name and different tags");
  });
  NIXIE_CO_TRY(co_await created);
  co_return QueueRequest{call.url_of(name)};
}

Reply<QueueRequest> get_queue_url(Call& call, UrlRequest& request) {
  if (request.name.empty()) co_return aws::missing_parameter("QueueName");
  const queue::QueueName name(call.region, request.owner.empty() ? account_id : request.owner, request.name);
  auto found = call.on_queue(name, [](queue::Queue&, queue::Turn&) { return Step(); });
  NIXIE_CO_TRY(co_await found);
  co_return QueueRequest{call.url_of(name)};
}

Reply<Nothing> purge_queue(Call& call, QueueRequest& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  auto purged = call.on_queue(*name, [](queue::Queue& queue, queue::Turn& turn) -> Step {
    NIXIE_TRY(purge(queue, turn.now));
    return {};
  });
  NIXIE_CO_TRY(co_await purged);
  co_return Nothing();
}

Reply<Nothing> delete_queue(Call& call, QueueRequest& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  bool existed = false;
  auto deleted = call.on_owner(*name, [&](queue::Catalog& catalog, queue::Turn& turn) {
    queue::Queue* queue = catalog.find(*name);
    existed = queue != nullptr;
    if (existed) catalog.erase(*queue, turn.now);
    return Step();
  });
  NIXIE_CO_TRY(co_await deleted);
  if (existed) co_return Nothing();
  auto explained = call.explain_missing(*name);
  aws::Error error = co_await explained;
  co_return std::unexpected(std::move(error));
}

}  // namespace

void add_queues(Actions& actions) {
  actions.add<create_queue>("CreateQueue");
  actions.add<get_queue_url>("GetQueueUrl");
  actions.add<purge_queue>("PurgeQueue");
  actions.add<delete_queue>("DeleteQueue");
}

}  // namespace nixie::api::sqs
