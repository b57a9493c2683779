// TagResource, UntagResource and ListTagsForResource.
#include "api/cloudwatch/shapes.h"

namespace nixie::api::cloudwatch {
namespace {

struct TagsRequest {
  std::string arn;
  std::vector<Tag> tags;
  std::vector<std::string> keys;

  void describe(auto& field) {
    field("ResourceARN", arn);
    field("Tags", tags);
    field("TagKeys", keys);
  }
};

struct TagList {
  std::vector<Tag> tags;

  void describe(auto& field) { field("Tags", aws::EvenIfEmpty{tags}); }
};

// Unlike Nothing, it has an element in XML, which clients insist on.
struct EmptyResult : Nothing {};

Reply<EmptyResult> on_tagged(Call& call, std::string arn,
                             std::function<aws::Result<>(alarm::Watch&, alarm::Alarm&)> work) {
  if (arn.empty()) co_return aws::missing_parameter("ResourceARN");
  auto visit = on_alarms(call, {arn},
                         [&](alarm::Watch& watch, alarm::Alarm& alarm, queue::Turn&) { return work(watch, alarm); });
  const auto found = co_await visit;
  NIXIE_CO_TRY(found);
  if (*found == 0) co_return aws::error(aws::Code::resource_not_found, "There is no alarm {}.", aws::excerpt(arn));
  co_return EmptyResult();
}

Reply<EmptyResult> tag_resource(Call& call, TagsRequest& request) {
  return on_tagged(call, request.arn, [&request](alarm::Watch& watch, alarm::Alarm& alarm) -> aws::Result<> {
    auto tags = with_tags(alarm.tags, request.tags);
    NIXIE_TRY(tags);
    watch.set_tags(alarm, std::move(*tags));
    return {};
  });
}

Reply<EmptyResult> untag_resource(Call& call, TagsRequest& request) {
  return on_tagged(call, request.arn, [&request](alarm::Watch& watch, alarm::Alarm& alarm) {
    queue::StringMap tags = alarm.tags;
    for (const std::string& key : request.keys) tags.erase(key);
    watch.set_tags(alarm, std::move(tags));
    return aws::Result<>();
  });
}

Reply<TagList> list_tags_for_resource(Call& call, TagsRequest& request) {
  TagList list;
  auto read = on_tagged(call, request.arn, [&](alarm::Watch&, alarm::Alarm& alarm) {
    for (const auto& [key, value] : alarm.tags) list.tags.push_back({key, value});
    return aws::Result<>();
  });
  NIXIE_CO_TRY(co_await read);
  co_return list;
}

}  // namespace

aws::Result<queue::StringMap> with_tags(queue::StringMap tags, const std::vector<Tag>& added) {
  for (const auto& [key, value] : added) {
    NIXIE_TRY(alarm::check_text("Tags.Key", key, 1, 128));
    NIXIE_TRY(alarm::check_text("Tags.Value", value, 0, 256));
    tags[key] = value;
    if (tags.size() > 50) return aws::error(aws::Code::invalid_parameter_value, "An alarm can have at most 50 tags.");
  }
  return tags;
}

void add_tags(Actions& actions) {
  actions.add<tag_resource>("TagResource");
  actions.add<untag_resource>("UntagResource");
  actions.add<list_tags_for_resource>("ListTagsForResource");
}

}  // namespace nixie::api::cloudwatch
