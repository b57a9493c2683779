#include "api/call.h"

#include "base/text.h"
#include "queue/catalog.h"
#include "queue/queue.h"
#include "shard/ask.h"

namespace nixie::api {
namespace {

std::unexpected<aws::Error> no_such_queue(const Call& call, std::string_view hint = {}) {
  return aws::error(aws::Code::queue_does_not_exist, "The specified queue does not exist{}.{}",
                    call.json ? "" : " for this wsdl version", hint);
}

queue::Outcome<std::string> other_region_of(queue::Catalog& catalog, queue::Turn& /*turn*/,
                                            const queue::QueueName& name) {
  const queue::Queue* other = catalog.find_in_other_region(name);
  return std::string(other != nullptr ? other->name.region() : "");
}

}  // namespace

aws::Result<queue::QueueName> Call::queue_at(std::string_view url) const {
  std::string_view path = url.empty() ? request.path() : url.substr(0, url.find('?'));
  if (const std::size_t scheme = path.find("://"); scheme != std::string_view::npos) {
    path.remove_prefix(std::min(path.find('/', scheme + 3), path.size()));
  }
  if (path.size() > 2048) return no_such_queue(*this);
  auto parts = split(path, '/');
  std::erase(parts, "");
  if (parts.empty()) return url.empty() ? aws::missing_parameter("QueueUrl") : no_such_queue(*this);

  // name, queue/name, account/name or queue/region/account/name, after any path of a proxy's.
  const auto from_end = [&](std::size_t index) {
    return index < parts.size() ? parts.rbegin()[static_cast<std::ptrdiff_t>(index)] : "queue";
  };
  if (from_end(1) != "queue" && from_end(1) != account_id) return no_such_queue(*this);
  const bool has_region = parts.size() >= 4 && from_end(3) == "queue" && !from_end(2).contains(':');
  return queue::QueueName(has_region ? from_end(2) : region, account_id, parts.back());
}

std::string Call::url_of(const queue::QueueName& name) const {
  return fmt::format("{}/{}/{}", base_url, name.account(), name.name());
}

Reply<> Call::on_queue(queue::QueueName name, std::function<Step(queue::Queue&, queue::Turn&)> work) {
  bool missing = false;
  auto visit = on_owner(name, [&](queue::Catalog& catalog, queue::Turn& turn) {
    queue::Queue* queue = catalog.find(name);
    missing = queue == nullptr;
    return missing ? Step() : work(*queue, turn);
  });
  aws::Result<> result = co_await visit;
  if (!result || !missing) co_return result;
  auto explained = explain_missing(name);
  aws::Error error = co_await explained;
  co_return std::unexpected(std::move(error));
}

Task<aws::Error> Call::explain_missing(queue::QueueName name) {
  auto search = shard::ask_every_shard<other_region_of>(*this, name);
  const auto regions = co_await search;
  std::string hint;
  for (const std::string& other : regions.value_or(std::vector<std::string>())) {
    if (other.empty()) continue;
    hint = fmt::format(" A queue of that name exists in {}, but this request is for {}.", other,
                       aws::excerpt(name.region()));
  }
  co_return no_such_queue(*this, hint).error();
}

}  // namespace nixie::api
