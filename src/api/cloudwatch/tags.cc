// TagResource, UntagResource and ListTagsForResource.
#include "queue/tags.h"

#include "api/cloudwatch/shapes.h"

namespace nixie::api::cloudwatch {
namespace {

struct TagRequest {
  std::string arn;
  std::vector<Tag> tags;

  void describe(auto& field) {
    field("ResourceARN", arn);
    field("Tags", tags);
  }
};

struct UntagRequest {
  std::string arn;
  std::vector<std::string> keys;

  void describe(auto& field) {
    field("ResourceARN", arn);
    field("TagKeys", keys);
  }
};

struct ListTagsRequest {
  std::string arn;

  void describe(auto& field) { field("ResourceARN", arn); }
};

struct TagList {
  std::vector<Tag> tags;

  void describe(auto& field) { field("Tags", aws::EvenIfEmpty{tags}); }
};

using Retagged = std::vector<StringMap>;  // empty if the alarm is not here

Outcome<Retagged> retag(Catalog& catalog, Turn& /*turn*/, const std::string& arn, const StringMap& set,
                        const std::vector<std::string>& removed) {
  alarm::Alarm* alarm = watch_of(catalog).find(arn);
  if (alarm == nullptr) return Retagged();
  auto tags = queue::with_plain_tags(alarm->tags, set, removed);
  NIXIE_TRY(tags);
  if (*tags != alarm->tags) watch_of(catalog).set_tags(*alarm, *tags);
  return Retagged{std::move(*tags)};
}

Reply<TagList> tags_after(Call& call, std::string arn, StringMap set, std::vector<std::string> removed) {
  if (arn.empty()) co_return aws::missing_parameter("ResourceARN");
  auto asked = shard::ask_every_shard<retag>(call, arn, set, removed);
  auto answers = co_await asked;
  NIXIE_CO_TRY(answers);
  const Retagged found = joined(std::move(*answers));
  if (found.empty()) co_return aws::error(aws::Code::resource_not_found, "There is no alarm {}.", aws::excerpt(arn));
  TagList list;
  for (const auto& [key, value] : found.front()) list.tags.push_back({key, value});
  co_return list;
}

Reply<EmptyResult> tag_resource(Call& call, TagRequest& request) {
  auto changed = tags_after(call, request.arn, by_key(request.tags), {});
  NIXIE_CO_TRY(co_await changed);
  co_return EmptyResult();
}

Reply<EmptyResult> untag_resource(Call& call, UntagRequest& request) {
  auto changed = tags_after(call, request.arn, {}, request.keys);
  NIXIE_CO_TRY(co_await changed);
  co_return EmptyResult();
}

Reply<TagList> list_tags_for_resource(Call& call, ListTagsRequest& request) {
  return tags_after(call, request.arn, {}, {});
}

}  // namespace

StringMap by_key(const std::vector<Tag>& tags) {
  StringMap values;
  for (const auto& [key, value] : tags) values[key] = value;
  return values;
}

void add_tags(Actions& actions) {
  actions.add<tag_resource>("TagResource");
  actions.add<untag_resource>("UntagResource");
  actions.add<list_tags_for_resource>("ListTagsForResource");
}

}  // namespace nixie::api::cloudwatch
