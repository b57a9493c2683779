#include "node.h"

#include <algorithm>
#include <cstdlib>
#include <future>

#include <sched.h>

#include "alarm/watch.h"
#include "api/body_limit.h"
#include "base/log.h"
#include "demo/incident.h"
#include "functions/registry.h"
#include "store/memory_store.h"
#include "store/rocksdb_store.h"
#include "topic/topics.h"

namespace nixie {
namespace {

// Half the cores, leaving the rest to the store and to clients on the same machine.
int loop_count() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::clamp(CPU_COUNT(&cores) / 2, 1, 8);
}

Fallible<std::string> default_data_folder() {
  // The XDG specification has a relative path ignored.
  if (const char* xdg = std::getenv("XDG_DATA_HOME"); xdg != nullptr && *xdg == '/')
    return fmt::format("{}/nixie", xdg);
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0')
    return fmt::format("{}/.local/share/nixie", home);
  return failure("neither XDG_DATA_HOME nor HOME is set. Name a data folder with --data.");
}

void add_annexes(queue::Catalog& catalog, const std::string& base_url) {
  catalog.add_annex<topic::Topics>();
  catalog.annex<topic::Topics>().base_url = base_url;
  catalog.add_annex<functions::Registry>();
  catalog.add_annex<alarm::Watch>();
}

}  // namespace

Node::Node() {
  for (int i = loop_count(); i > 0; --i) loops_.push_back(std::make_unique<http::EventLoop>("nixie-loop"));
}

Node::~Node() {
  if (functions_) functions_->stop();
  if (postroom_) postroom_->stop();
  for (const auto& loop : loops_) loop->stop();
  for (auto* loop : {&writer_, &reader_, &background_}) loop->stop();
}

Fallible<std::unique_ptr<Node>> Node::start(const Options& options) {
  auto node = std::make_unique<Node>();
  NIXIE_TRY(node->open_store(options));
  auto server = http::Server::bind(options.address, *node->loops_.front());
  NIXIE_TRY(server);
  node->server_ = std::move(*server);
  api::Site site = options.site;
  site.set_own_address(node->server_->address().text());
  NIXIE_TRY(node->load_shard(options, site.base_url({})));
  if (options.demo) NIXIE_TRY(demo::stage_incident(*node->shards_.front(), api::account_id));
  NIXIE_TRY(node->start_workers(options));
  node->front_ = std::make_unique<api::Front>(api::Front{
      {node->shards_, node->background_, *node->postroom_, *node->functions_, node->telemetry_, options.strict},
      std::move(site),
      NIXIE_VERSION,
      options.ephemeral});
  return node;
}

Fallible<> Node::start_workers(const Options& options) {
  auto postroom = delivery::Postroom::start({shards_, options.smtp_url, options.mail_from});
  NIXIE_TRY(postroom);
  postroom_ = std::move(*postroom);
  auto functions = functions::Runner::start({shards_, *store_, options.functions, url(), data_folder_});
  NIXIE_TRY(functions);
  functions_ = std::move(*functions);
  return {};
}

Fallible<> Node::open_store(const Options& options) {
  if (options.ephemeral) {
    store_ = store::make_memory_store();
    return {};
  }
  const auto path = options.data.empty() ? default_data_folder() : options.data;
  NIXIE_TRY(path);
  auto folder = store::DataFolder::open(*path);
  NIXIE_TRY(folder);
  data_folder_ = (*folder)->path();
  auto store = store::open_rocksdb_store(std::move(*folder));
  NIXIE_TRY(store);
  store_ = std::move(*store);
  return {};
}

// One shard: all would share one log and one sync, and a shard's own work is a small part of a request's.
Fallible<> Node::load_shard(const Options& options, const std::string& base_url) {
  http::EventLoop& home = *loops_.front();
  timer_ = home.make_timer();
  shards_.push_back(std::make_unique<shard::Shard>(
      shard::Environment{.limits = {.strict = options.strict},
                         .store = *store_,
                         .home = home,
                         .timer = *timer_,
                         // The memory store never blocks, so it needs no thread.
                         .writer = options.ephemeral ? home : writer_,
                         .reader = options.ephemeral ? home : reader_,
                         .clock = wall_time,
                         .report = log_error,
                         .courier =
                             [this](queue::Shipment shipment, shard::Environment::Delivered delivered) {
                               shard::Shard& target = *shards_[shard::shard_of(shipment.lane.target, shards_.size())];
                               target.accept(std::move(shipment), std::move(delivered));
                             },
                         .furnish = [base_url](queue::Catalog& catalog) { add_annexes(catalog, base_url); },
                         .time_commit = [this](auto took) { telemetry_.note_commit(took); }}));
  std::promise<Fallible<>> loaded;
  auto result = loaded.get_future();
  shards_.front()->start(
      [loaded = std::move(loaded)](Fallible<> outcome) mutable { loaded.set_value(std::move(outcome)); });
  return result.get();
}

void Node::serve() {
  server_->serve(
      loops_,
      [this](const http::Request& request, http::Respond respond) { front_->handle(request, std::move(respond)); },
      api::body_limit_of);
}

void Node::drain() {
  functions_->wind_down();
  postroom_->wind_down();
  for (const auto& shard : shards_) shard->stop_polling();
  server_->drain(std::chrono::seconds(6));
}

}  // namespace nixie
