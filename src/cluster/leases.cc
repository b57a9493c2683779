#include "cluster/leases.h"

#include "base/log.h"
#include "cluster/plan.h"
#include "shard/shard.h"

namespace nixie::cluster {
namespace {

using Standing = shard::Shard::Standing;

// While shards are changing hands, requests are waiting for them.
constexpr Duration hurried_interval = beat_interval / 5;

}  // namespace

Fallible<> Leases::join() {
  NIXIE_TRY(roster_.join());
  NIXIE_TRY(beat());
  thread_ = std::jthread([this](const std::stop_token& stop) { keep_beating(stop); });
  return {};
}

Fallible<> Leases::beat() {
  auto view = roster_.beat(leaving_, peers_.reached());
  NIXIE_TRY(view);
  auto followed = follow_plan(*view);
  peers_.set_view(std::make_shared<const View>(std::move(*view)));
  return followed;
}

Fallible<> Leases::follow_plan(View& view) {
  const std::vector<std::string> planned = plan_owners(view);
  std::vector<std::size_t> wanted;
  std::vector<std::size_t> given_up;
  for (std::size_t i = 0; i < shards_.size(); ++i) {
    if (shards_[i]->standing() != Standing::away) continue;
    if (view.owners[i].empty() && planned[i] == self_) wanted.push_back(i);
    if (view.owners[i] == self_ && planned[i] != self_) given_up.push_back(i);
  }
  NIXIE_TRY(roster_.release(given_up));
  for (const std::size_t i : given_up) view.owners[i].clear();
  auto claimed = roster_.claim(wanted);
  NIXIE_TRY(claimed);
  for (const std::size_t i : *claimed) view.owners[i] = self_;

  for (std::size_t i = 0; i < shards_.size(); ++i) {
    if (view.owners[i] != self_ || planned[i] != self_) {
      shards_[i]->resign(view.owners[i] == self_ ? lease_span / 2 : Duration());
    } else if (shards_[i]->standing() == Standing::away) {
      shards_[i]->start(nullptr);
    }
  }
  return {};
}

void Leases::keep_beating(const std::stop_token& stop) {
  std::string reported;
  for (auto renewed = Clock::now(); !stop.stop_requested();) {
    const auto view = peers_.view();
    std::this_thread::sleep_for(view && plan_owners(*view) != view->owners ? hurried_interval : beat_interval);
    const auto beaten = beat();
    if (beaten) {
      renewed = Clock::now();
      if (!std::exchange(reported, {}).empty()) log_info("the database is back");
      continue;
    }
    if (beaten.error().message != reported) log_error(reported = beaten.error().message);
    peers_.set_view(nullptr);
    if (Clock::now() < renewed + lease_span) continue;
    for (const auto& shard : shards_) shard->resign({});
  }
}

void Leases::leave() {
  leaving_ = true;
  const auto handed_over = [&] {
    const auto view = peers_.view();
    return !view || (view->find(self_) != nullptr && view->find(self_)->leaving && plan_owners(*view) == view->owners);
  };
  for (const auto deadline = Clock::now() + lease_span; !handed_over() && Clock::now() < deadline;)
    std::this_thread::sleep_for(hurried_interval);
  thread_ = {};
  for (const auto& shard : shards_) shard->resign({});
  if (const auto left = roster_.leave(); !left) log_error(left.error().message);
}

}  // namespace nixie::cluster
