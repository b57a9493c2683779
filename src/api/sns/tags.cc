// TagResource, UntagResource and ListTagsForResource.
#include "api/sns/shapes.h"

namespace nixie::api::sns {
namespace {

struct TagRequest {
  std::string arn;
  std::vector<Tag> tags;

  void describe(auto& field) {
    field("ResourceArn", arn);
    field("Tags", tags);
  }
};

struct UntagRequest {
  std::string arn;
  std::vector<std::string> keys;

  void describe(auto& field) {
    field("ResourceArn", arn);
    field("TagKeys", keys);
  }
};

struct ListTagsRequest {
  std::string arn;

  void describe(auto& field) { field("ResourceArn", arn); }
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

Reply<EmptyResult> change_tags(Call& call, std::string_view arn, const std::vector<Tag>& added,
                               const std::vector<std::string>& removed) {
  return on_tagged(call, arn, [added, removed](Topics& topics, Topic& topic, queue::Turn&) -> Step {
    auto tags = changed_tags(topic.tags, added, removed);
    NIXIE_TRY(tags);
    topic.tags = std::move(*tags);
    topics.store(topic);
    return {};
  });
}

Reply<EmptyResult> tag_resource(Call& call, TagRequest& request) {
  return change_tags(call, request.arn, request.tags, {});
}

Reply<EmptyResult> untag_resource(Call& call, UntagRequest& request) {
  return change_tags(call, request.arn, {}, request.keys);
}

Reply<TagsReply> list_tags_for_resource(Call& call, ListTagsRequest& request) {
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
