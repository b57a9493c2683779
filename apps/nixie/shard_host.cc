#include "shard_host.h"

#include <future>

#include "alarm/watch.h"
#include "base/log.h"
#include "functions/registry.h"
#include "shard/courier.h"
#include "store/postgres/schema.h"
#include "topic/annex.h"

namespace nixie {
namespace {

using Priority = http::EventLoop::Priority;

constexpr std::size_t shards_per_reader = 4;

void add_annexes(queue::Catalog& catalog, const std::string& base_url) {
  catalog.add_annex<topic::TopicAnnex>();
  catalog.annex<topic::Topics>().base_url = base_url;
  catalog.add_annex<functions::Registry>();
  catalog.add_annex<alarm::Watch>();
}

queue::Limits limits_of(bool strict, bool clustered) {
  queue::Limits limits{.strict = strict};
  if (!clustered) return limits;
  for (std::size_t* budget : {&limits.window_bytes, &limits.body_cache_bytes, &limits.batch_bytes}) *budget /= 4;
  return limits;
}

}  // namespace

Fallible<std::unique_ptr<ShardHost>> ShardHost::make(const Settings& settings) {
  auto host = std::make_unique<ShardHost>();
  while (host->shards_.size() < settings.storage.shard_count()) host->add_shard(settings);
  if (!settings.storage.database()) return host;
  auto secret = store::postgres::read_secret(*settings.storage.database());
  NIXIE_TRY(secret);
  host->peers_ = std::make_unique<cluster::Peers>(*settings.loops.front(), settings.storage.node_id(),
                                                  std::move(*secret), host->shards_, settings.answerer);
  return host;
}

void ShardHost::add_shard(const Settings& settings) {
  const auto id = static_cast<store::ShardId>(shards_.size());
  http::EventLoop& home = *settings.loops[id % settings.loops.size()];
  // The memory store never blocks, so it needs no thread.
  const bool blocks = !settings.options.store.ephemeral;
  if (blocks) writers_.push_back(std::make_unique<http::EventLoop>("nixie-writer", Priority::urgent));
  if (blocks && id % shards_per_reader == 0) readers_.push_back(std::make_unique<http::EventLoop>("nixie-reader"));
  shards_.push_back(std::make_unique<shard::Shard>(shard::Environment{
      .id = id,
      .limits = limits_of(settings.options.strict, settings.storage.database() != nullptr),
      .store = settings.storage.records(),
      .home = home,
      .at_next_lull = [&home](Action action) { home.at_next_lull(std::move(action)); },
      .timer = *timers_.emplace_back(home.make_timer()),
      .writer = blocks ? *writers_.back() : home,
      .reader = blocks ? *readers_.back() : home,
      .clock = wall_time,
      .report = log_error,
      .courier =
          [this, &home](queue::Shipment shipment, shard::Environment::Delivered delivered) {
            shard::ship({shards_, home}, std::move(shipment), std::move(delivered));
          },
      .relay = [this, id](shard::Caller& caller, std::uint64_t number,
                          std::string arguments) { return peers_->call(caller, id, number, std::move(arguments)); },
      .furnish = [base_url = settings.base_url](queue::Catalog& catalog) { add_annexes(catalog, base_url); },
      .time_commit = [&telemetry = settings.telemetry](auto took) { telemetry.note_commit(took); }}));
}

Fallible<> ShardHost::load() {
  std::promise<Fallible<>> loaded;
  auto result = loaded.get_future();
  shards_.front()->start(
      [loaded = std::move(loaded)](Fallible<> outcome) mutable { loaded.set_value(std::move(outcome)); });
  return result.get();
}

Fallible<> ShardHost::join(const storage::Storage& storage, std::string url) {
  cluster::Roster roster(storage.database(), {storage.node_id(), std::move(url), NIXIE_VERSION});
  leases_ = std::make_unique<cluster::Leases>(std::move(roster), storage.node_id(), shards_, *peers_);
  return leases_->join();
}

void ShardHost::wind_down() {
  if (leases_) {
    leases_->leave();
    peers_->cancel_calls();
  }
  for (const auto& shard : shards_) shard->stop_polling();
}

void ShardHost::stop() {
  leases_.reset();
  for (const auto* loops : {&writers_, &readers_}) {
    for (const auto& loop : *loops) loop->stop();
  }
}

}  // namespace nixie
