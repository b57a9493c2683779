// TagQueue, UntagQueue and ListQueueTags.
#include "queue/tags.h"

#include "api/services.h"
#include "api/sqs/shapes.h"
#include "queue/queue.h"

namespace nixie::api::sqs {
namespace {

struct Tags {
  StringMap values;

  void describe(auto& field) { field(aws::Name{"Tags", "Tag", "Key"}, values); }
};

struct TagRequest {
  std::string queue_url;
  Tags tags;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    tags.describe(field);
  }
};

struct UntagRequest {
  std::string queue_url;
  std::vector<std::string> keys;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    field(aws::Name{"TagKeys", "TagKey"}, keys);
  }
};

Reply<Nothing> tag_queue(Call& call, TagRequest& request) {
  const StringMap& tags = request.tags.values;
  if (const auto name = call.queue_at(request.queue_url); name) {
    auto allowed = require_for_tags(call, *name, tags);
    NIXIE_CO_TRY(co_await allowed);
  }
  auto changed = change_config(call, request.queue_url, [&tags](const queue::Queue& queue, Timestamp) {
    return tags.empty() ? aws::missing_parameter("Tags") : with_tags(queue.config, tags, {});
  });
  co_return co_await changed;
}

Reply<Nothing> untag_queue(Call& call, UntagRequest& request) {
  return change_config(call, request.queue_url, [&keys = request.keys](const queue::Queue& queue, Timestamp) {
    return keys.empty() ? aws::missing_parameter("TagKeys") : with_tags(queue.config, {}, keys);
  });
}

Reply<Tags> list_queue_tags(Call& call, QueueRequest& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  Tags tags;
  auto read = call.on_queue(*name, [&](queue::Queue& queue, queue::Turn&) {
    tags.values = queue.config.tags;
    return Step();
  });
  NIXIE_CO_TRY(co_await read);
  co_return tags;
}

}  // namespace

void add_tags(Actions& actions) {
  actions.add<tag_queue>("TagQueue");
  actions.add<untag_queue>("UntagQueue");
  actions.add<list_queue_tags>("ListQueueTags");
}

}  // namespace nixie::api::sqs
