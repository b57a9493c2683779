// The tags of functions and triggers.
#include "queue/tags.h"

#include "api/lambda/shapes.h"

namespace nixie::api::lambda {
namespace {

struct TagRequest {
  std::string arn;
  StringMap tags;

  void describe(auto& field) {
    field("Resource", arn);
    field("Tags", tags);
  }
};

struct UntagRequest {
  std::string arn;
  std::vector<std::string> keys;

  void describe(auto& field) {
    field("Resource", arn);
    field("tagKeys", keys);
  }
};

struct ListTagsRequest {
  std::string arn;

  void describe(auto& field) { field("Resource", arn); }
};

struct ShownTags {
  StringMap tags;

  void describe(auto& field) { field("Tags", aws::EvenIfEmpty{tags}); }
};

Reply<Nothing> change_tags(Call& call, std::string arn, StringMap set, std::vector<std::string> removed) {
  const auto retag = [&](StringMap& tags) -> aws::Result<> {
    auto changed = queue::with_plain_tags(tags, set, removed);
    NIXIE_TRY(changed);
    tags = std::move(*changed);
    return {};
  };
  if (const std::string uuid = trigger_in(arn); !uuid.empty()) {
    auto changed =
        change_trigger(call, uuid, [&](functions::Trigger& trigger, Timestamp) { return retag(trigger.tags); });
    NIXIE_CO_TRY(co_await changed);
    co_return Nothing();
  }
  const Target target{arn};
  const Edit edit = [&](Function& function, const Address&, Timestamp) { return retag(function.tags); };
  auto changed = change_function(call, target, Qualifiers::only_latest, edit);
  co_return co_await changed;
}

Reply<Nothing> tag_resource(Call& call, TagRequest& request) {
  return change_tags(call, request.arn, request.tags, {});
}

Reply<Nothing> untag_resource(Call& call, UntagRequest& request) {
  return change_tags(call, request.arn, {}, request.keys);
}

Reply<ShownTags> list_tags(Call& call, ListTagsRequest& request) {
  if (const std::string uuid = trigger_in(request.arn); !uuid.empty()) {
    auto looked = find_trigger(call, uuid);
    auto trigger = co_await looked;
    NIXIE_CO_TRY(trigger);
    co_return ShownTags{std::move(trigger->tags)};
  }
  const Target target{request.arn};
  auto looked = find_function(call, target, Qualifiers::only_latest);
  auto found = co_await looked;
  NIXIE_CO_TRY(found);
  co_return ShownTags{found->function->tags};
}

}  // namespace

void add_tags(Routes& routes) {
  routes.add<tag_resource>("TagResource", "POST /2017-03-31/tags/{Resource}", 204);
  routes.add<untag_resource>("UntagResource", "DELETE /2017-03-31/tags/{Resource}", 204);
  routes.add<list_tags>("ListTags", "GET /2017-03-31/tags/{Resource}");
}

}  // namespace nixie::api::lambda
