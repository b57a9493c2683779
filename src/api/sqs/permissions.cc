// AddPermission and RemovePermission.
#include "api/services.h"
#include "api/sqs/shapes.h"
#include "queue/access_policy.h"
#include "queue/queue.h"

namespace nixie::api::sqs {
namespace {

struct AddRequest {
  std::string queue_url;
  queue::Permission permission;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    field("Label", permission.label);
    field(aws::Name{"AWSAccountIds", "AWSAccountId"}, permission.accounts);
    field(aws::Name{"Actions", "ActionName"}, permission.actions);
  }
};

struct RemoveRequest {
  std::string queue_url;
  std::string label;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    field("Label", label);
  }
};

aws::Result<queue::QueueConfig> with_policy(queue::QueueConfig config, aws::Result<std::string> policy, Timestamp now) {
  NIXIE_TRY(policy);
  config.access_policy = std::move(*policy);
  config.modified_at = now;
  return config;
}

Reply<Nothing> add_permission(Call& call, AddRequest& request) {
  return change_config(call, request.queue_url, [&request](const queue::Queue& queue, Timestamp now) {
    return with_policy(queue.config, with_permission(queue.config.access_policy, queue.name, request.permission), now);
  });
}

Reply<Nothing> remove_permission(Call& call, RemoveRequest& request) {
  return change_config(call, request.queue_url, [&request](const queue::Queue& queue, Timestamp now) {
    return with_policy(queue.config, queue::without_permission(queue.config.access_policy, request.label), now);
  });
}

}  // namespace

void add_permissions(Actions& actions) {
  actions.add<add_permission>("AddPermission");
  actions.add<remove_permission>("RemovePermission");
}

}  // namespace nixie::api::sqs
