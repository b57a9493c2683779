// TagResource, UntagResource and ListTagsForResource.
#include "api/sns/shapes.h"

namespace nixie::api::sns {
namespace {

struct TagsRequest {
  std::string arn;
  std::vector<Tag> added;
  std::vector<std::string> removed;

  void describe(auto& field) {
    field("ResourceArn", arn);
    field("Tags", added);
    field("TagKeys", removed);
  }
};

struct TagsReply {
  std::vector<Tag> tags;

  void describe(auto& field) { field("Tags", aws::EvenIfEmpty{tags}); }
};

Reply<EmptyResult> on_tagged(Call& call, std::string_view arn,
                             std::function<Step(Topics&, Topic&, queue::Turn&)> work) {
  auto visit = on_topic(call, arn, std::move(work), "ResourceArn");
  const aws::Result<> result = co_await visit;
  if (!result && result.error().code == aws::Code::sns_not_found) {
    co_return aws::error(aws::Code::sns_resource_not_found, "Resource does not exist");
  }
  NIXIE_CO_TRY(result);
  co_return EmptyResult();
}

Reply<EmptyResult> change_tags(Call& call, TagsRequest& request) {
  return on_tagged(call, request.arn, [&request](Topics& topics, Topic& topic, queue::Turn&) -> Step {
    auto tags = changed_tags(topic.tags, request.added, request.removed);
    NIXIE_TRY(tags);
    topic.tags = std::move(*tags);
    topics.store(topic);
    return {};
  });
}

Reply<EmptyResult> tag_resource(Call& call, TagsRequest& request) {
  request.removed.clear();
  return change_tags(call, request);
}

Reply<EmptyResult> untag_resource(Call& call, TagsRequest& request) {
  request.added.clear();
  return change_tags(call, request);
}

Reply<TagsReply> list_tags_for_resource(Call& call, TagsRequest& request) {
  TagsReply reply;
  auto read = on_tagged(call, request.arn, [&](Topics&, Topic& topic, queue::Turn&) {
    for (const auto& [key, value] : topic.tags) reply.tags.push_back({key, value});
    return Step();
  });
  NIXIE_CO_TRY(co_await read);
  co_return reply;
}

}  // namespace

void add_tags(Actions& actions) {
  actions.add<tag_resource>("TagResource");
  actions.add<untag_resource>("UntagResource");
  actions.add<list_tags_for_resource>("ListTagsForResource");
}

}  // namespace nixie::api::sns
