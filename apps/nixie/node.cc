#include "node.h"

#include <algorithm>
#include <thread>

#include <sched.h>

#include "api/front/body_limit.h"
#include "api/front/peer_calls.h"
#include "api/front/refusal.h"
#include "base/log.h"
#include "demo/incident.h"
#include "resources/apply.h"

namespace nixie {
namespace {

constexpr std::chrono::seconds drain_patience{6};

// Half the cores, leaving the rest to the store and to clients on the same machine.
int loop_count() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::clamp(CPU_COUNT(&cores) / 2, 1, 8);
}

void refuse_other_user(const http::Request& request, http::Respond respond) {
  respond(api::refusal_of(request, {aws::Code::access_denied,
                                    "This server has no keys, so it serves only the user who started it, and root. To "
                                    "let others in, start nixie with --keys FILE or --no-auth."}));
}

}  // namespace

Node::Node(const Options& options) : options_(options) {
  for (int i = loop_count(); i > 0; --i)
    loops_.push_back(std::make_unique<http::EventLoop>("nixie-loop", http::EventLoop::Priority::serving));
}

Node::~Node() {
  if (functions_) functions_->stop();
  if (postroom_) postroom_->stop();
  for (const auto& loop : loops_) loop->stop();
  if (storage_.database()) storage_.database()->shorten_waits();
  if (host_) host_->stop();
  background_.stop();
}

Fallible<std::unique_ptr<Node>> Node::start(const Options& options) {
  auto node = std::make_unique<Node>(options);
  NIXIE_TRY(node->read_secrets());
  NIXIE_TRY(node->open_store());
  NIXIE_TRY(node->bind());
  NIXIE_TRY(node->make_shards());
  if (options.demo) NIXIE_TRY(demo::stage_incident(*node->host_->shards().front(), api::account_id));
  NIXIE_TRY(node->make_front());
  // A node must serve its peers before it can reach their shards. Clients of an embedded server can wait.
  const bool clustered = node->storage_.database() != nullptr;
  if (clustered) {
    node->serve();
    NIXIE_TRY(node->host_->join(node->storage_, options.advertise.empty() ? node->url() : options.advertise));
  }
  if (!options.resources.empty()) NIXIE_TRY(resources::apply(*node->front_, *node->loops_.front(), options.resources));
  node->ready_ = true;
  if (!clustered) node->serve();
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
  log_error("a file was not reloaded, so its earlier contents stay in force: " + read.error().message);
}

Fallible<> Node::open_store() {
  auto storage = storage::Storage::open(options_.store);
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
  auto postroom = delivery::Postroom::start({host_->shards(), options_.smtp_url, options_.mail_from});
  NIXIE_TRY(postroom);
  postroom_ = std::move(*postroom);
  const access::Keyring* keys = options_.keys.empty() ? nullptr : &keys_;
  const std::string workers_url = "http://" + (workers_server_ ? workers_server_ : server_)->address().text();
  auto functions = functions::Runner::start(
      {host_->shards(), storage_.records(), options_.functions, {workers_url, keys}, storage_.folder()});
  NIXIE_TRY(functions);
  functions_ = std::move(*functions);

  front_ = std::make_unique<api::Front>(api::Front{
      .backend = {host_->shards(), background_, *postroom_, *functions_, telemetry_, options_.strict, host_->peers()},
      .site = site_,
      .version = NIXIE_VERSION,
      .test_controls = options_.test_controls,
      .keys = keys,
      .ready = &ready_});
  if (options_.audit_log.empty() && options_.store.ephemeral) return {};
  const bool in_folder = options_.audit_log.empty() && !storage_.folder().empty();
  auto log = api::AuditLog::open(in_folder ? storage_.folder() + "/audit.log" : options_.audit_log);
  NIXIE_TRY(log);
  front_->audit_log = std::move(*log);
  return {};
}

Fallible<> Node::make_shards() {
  const auto answerer = [this](shard::Caller& caller, store::ShardId shard, std::uint64_t question, std::string body) {
    return api::answer_peer(*front_, caller, shard, question, std::move(body));
  };
  auto host = ShardHost::make({options_, storage_, loops_, telemetry_, site_.base_url({}), answerer});
  NIXIE_TRY(host);
  host_ = std::move(*host);
  return storage_.database() ? Fallible<>() : host_->load();
}

void Node::serve() {
  http::Service service{.handler = [this](const http::Request& request,
                                          http::Respond respond) { front_->handle(request, std::move(respond)); },
                        .body_limit = api::body_limit_of,
                        .most_connections = options_.max_connections,
                        .most_buffered_bytes = options_.max_buffered_mib << 20};
  if (options_.keys.empty() && !options_.no_auth) service.for_other_users = refuse_other_user;
  if (workers_server_) workers_server_->serve(loops_, service);
  if (!options_.tls_cert.empty()) service.certificate = &certificate_;
  if (cluster::Peers* peers = host_->peers()) {
    service.link_path = cluster::peer_path;
    service.on_link = [peers](std::shared_ptr<http::Link> link, Executor& loop) {
      peers->accept(std::move(link), loop);
    };
  }
  server_->serve(loops_, service);
}

void Node::drain() {
  functions_->wind_down();
  postroom_->wind_down();
  host_->wind_down();
  const auto deadline = std::chrono::steady_clock::now() + drain_patience;
  server_->drain(drain_patience);
  while (host_->peers() != nullptr && host_->peers()->is_answering() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

}  // namespace nixie
