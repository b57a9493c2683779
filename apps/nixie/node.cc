#include "node.h"

#include <algorithm>
#include <future>

#include <sched.h>

#include "alarm/watch.h"
#include "api/body_limit.h"
#include "base/log.h"
#include "demo/incident.h"
#include "functions/registry.h"
#include "resources/apply.h"
#include "topic/topics.h"

namespace nixie {
namespace {

// Half the cores, leaving the rest to the store and to clients on the same machine.
int loop_count() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::clamp(CPU_COUNT(&cores) / 2, 1, 8);
}

void add_annexes(queue::Catalog& catalog, const std::string& base_url) {
  catalog.add_annex<topic::Topics>();
  catalog.annex<topic::Topics>().base_url = base_url;
  catalog.add_annex<functions::Registry>();
  catalog.add_annex<alarm::Watch>();
}

}  // namespace

Node::Node(const Options& options) : options_(options) {
  for (int i = loop_count(); i > 0; --i)
    loops_.push_back(std::make_unique<http::EventLoop>("nixie-loop", http::EventLoop::Priority::urgent));
}

Node::~Node() {
  if (functions_) functions_->stop();
  if (postroom_) postroom_->stop();
  for (const auto& loop : loops_) loop->stop();
  for (auto* loop : {&writer_, &reader_, &background_}) loop->stop();
}

Fallible<std::unique_ptr<Node>> Node::start(const Options& options) {
  auto node = std::make_unique<Node>(options);
  NIXIE_TRY(node->read_secrets());
  NIXIE_TRY(node->open_store());
  NIXIE_TRY(node->bind());
  NIXIE_TRY(node->load_shard());
  if (options.demo) NIXIE_TRY(demo::stage_incident(*node->shards_.front(), api::account_id));
  NIXIE_TRY(node->make_front());
  if (!options.resources.empty()) NIXIE_TRY(resources::apply(*node->front_, *node->loops_.front(), options.resources));
  node->serve();
  return node;
}

std::string Node::url() const {
  return (options_.tls_cert.empty() ? "http://" : "https://") + server_->address().text();
}

Fallible<> Node::read_secrets() {
  const auto certified =
      options_.tls_cert.empty() ? Fallible<>() : certificate_.load(options_.tls_cert, options_.tls_key);
  if (!options_.keys.empty()) NIXIE_TRY(keys_.load(options_.keys));
  return certified;
}

void Node::reload() {
  const auto read = read_secrets();
  if (read) return log_info("reloaded");
  log_error("not reloaded, so the earlier contents stay in force: " + read.error().message);
}

Fallible<> Node::open_store() {
  auto storage = Storage::open(options_.store);
  NIXIE_TRY(storage);
  storage_ = std::move(*storage);
  NIXIE_TRY(storage_.unlock());
  if (storage_.folder().empty()) return {};
  // Some shared folders of virtual machines cannot hold a socket, and queues work without it.
  auto backups = store::BackupSocket::listen(storage_.folder(), storage_.as_stored());
  if (backups) backups_ = std::move(*backups);
  if (!backups) log_error(backups.error().message + ". Stop the server to back it up.");
  return {};
}

Fallible<> Node::bind() {
  auto server = http::Server::bind(options_.address, *loops_.front());
  NIXIE_TRY(server);
  server_ = std::move(*server);
  site_.set_own_url(url());
  if (!options_.functions || (options_.address.loopback && options_.tls_cert.empty())) return {};
  NIXIE_TRY(server = http::Server::bind({"127.0.0.1", 0, true}, *loops_.front()));
  workers_server_ = std::move(*server);
  return {};
}

Fallible<> Node::make_front() {
  auto postroom = delivery::Postroom::start({shards_, options_.smtp_url, options_.mail_from});
  NIXIE_TRY(postroom);
  postroom_ = std::move(*postroom);
  const access::Keyring* keys = options_.keys.empty() ? nullptr : &keys_;
  const std::string workers_url = "http://" + (workers_server_ ? workers_server_ : server_)->address().text();
  auto functions =
      functions::Runner::start({shards_, storage_.records(), options_.functions, {workers_url, keys}, data_folder()});
  NIXIE_TRY(functions);
  functions_ = std::move(*functions);

  front_ = std::make_unique<api::Front>(
      api::Front{.backend = {shards_, background_, *postroom_, *functions_, telemetry_, options_.strict},
                 .site = site_,
                 .version = NIXIE_VERSION,
                 .test_controls = options_.store.ephemeral,
                 .keys = keys});
  if (options_.audit_log.empty() && data_folder().empty()) return {};
  auto log = api::AuditLog::open(options_.audit_log.empty() ? data_folder() + "/audit.log" : options_.audit_log);
  NIXIE_TRY(log);
  front_->audit_log = std::move(*log);
  return {};
}

// One shard: all would share one log and one sync, and a shard's own work is a small part of a request's.
Fallible<> Node::load_shard() {
  http::EventLoop& home = *loops_.front();
  timer_ = home.make_timer();
  shards_.push_back(std::make_unique<shard::Shard>(
      shard::Environment{.limits = {.strict = options_.strict},
                         .store = storage_.records(),
                         .home = home,
                         .timer = *timer_,
                         // The memory store never blocks, so it needs no thread.
                         .writer = options_.store.ephemeral ? home : writer_,
                         .reader = options_.store.ephemeral ? home : reader_,
                         .clock = wall_time,
                         .report = log_error,
                         .courier =
                             [this](queue::Shipment shipment, shard::Environment::Delivered delivered) {
                               shard::Shard& target = *shards_[shard::shard_of(shipment.lane.target, shards_.size())];
                               target.accept(std::move(shipment), std::move(delivered));
                             },
                         .furnish = [this](queue::Catalog& catalog) { add_annexes(catalog, site_.base_url({})); },
                         .time_commit = [this](auto took) { telemetry_.note_commit(took); }}));
  std::promise<Fallible<>> loaded;
  auto result = loaded.get_future();
  shards_.front()->start(
      [loaded = std::move(loaded)](Fallible<> outcome) mutable { loaded.set_value(std::move(outcome)); });
  return result.get();
}

void Node::serve() {
  http::Service service{.handler = [this](const http::Request& request,
                                          http::Respond respond) { front_->handle(request, std::move(respond)); },
                        .body_limit = api::body_limit_of,
                        .most_connections = options_.max_connections,
                        .most_buffered_bytes = options_.max_buffered_mib << 20};
  if (workers_server_) workers_server_->serve(loops_, service);
  if (!options_.tls_cert.empty()) service.certificate = &certificate_;
  server_->serve(loops_, service);
}

void Node::drain() {
  functions_->wind_down();
  postroom_->wind_down();
  for (const auto& shard : shards_) shard->stop_polling();
  server_->drain(std::chrono::seconds(6));
}

}  // namespace nixie
