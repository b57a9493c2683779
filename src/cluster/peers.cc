#include "cluster/peers.h"

#include "base/log.h"
#include "base/pack.h"

namespace nixie::cluster {

// The end of a channel that another node has dialled.
struct Visitor {
  Executor& loop;
  std::unique_ptr<Channel> channel;
  std::map<std::uint64_t, std::shared_ptr<std::atomic<bool>>> calls;  // whether each has been abandoned
};

namespace {

using namespace std::chrono_literals;
using Kind = Parley::Kind;

constexpr Duration busy_tick = 20ms;
constexpr Duration longest_wait_for_owner = 2 * lease_span;
constexpr std::size_t most_callers = 1024;

std::unexpected<aws::Error> unavailable(std::string_view reason) {
  return aws::error(aws::Code::service_unavailable, "{} Try again.", reason);
}

Detached answer(std::shared_ptr<Visitor> visitor, shard::Shards shards, const Peers::Answerer& answerer,
                std::atomic<int>& answering, Parley parley) {
  ++answering;
  shard::Caller caller{shards, visitor->loop, visitor->calls[parley.call] = std::make_shared<std::atomic<bool>>(false)};
  aws::Result<std::string> outcome;
  try {
    auto answered = answerer(caller, parley.shard, parley.question, std::move(parley.body));
    outcome = co_await answered;
  } catch (const std::exception& exception) {
    log_error(fmt::format("a call from another node failed: {}", exception.what()));
    outcome = aws::error(aws::Code::internal_failure, "The request failed. Its node's log says why.");
  }
  visitor->calls.erase(parley.call);
  parley.kind = outcome ? Kind::reply : Kind::failure;
  parley.body = outcome ? std::move(*outcome) : packed(outcome.error());
  if (visitor->channel) visitor->channel->send(parley);
  visitor->loop.post([&answering] { --answering; });
}

}  // namespace

Peers::Peers(http::EventLoop& loop, std::string self, std::string secret, shard::Shards shards, Answerer answerer)
    : loop_(loop),
      self_(std::move(self)),
      secret_(std::move(secret)),
      shards_(shards),
      answerer_(std::move(answerer)),
      timer_(loop.make_timer()) {}

Peers::~Peers() = default;

void Peers::set_view(std::shared_ptr<const View> view) {
  view_.set(std::move(view));
  loop_.post([this] {
    const auto latest = this->view();
    if (!latest) {
      reached_all_at_ = Clock::now();
      return;
    }
    for (const Member& member : latest->members) dial(member);
    watch_owners(*latest);
    tick();
  });
}

void Peers::watch_owners(const View& view) {
  const auto lost = std::ranges::find_if(view.members, [&](const Member& member) {
    return std::ranges::count(view.owners, member.id) > 0 && member.id != self_ && !channels_.at(member.id)->is_open();
  });
  if (lost == view.members.end()) reached_all_at_ = Clock::now();
  const bool cut_off = Clock::now() > reached_all_at_ + longest_wait_for_owner;
  if (!cut_off_.exchange(cut_off) && cut_off)
    log_error(fmt::format("cannot reach the node at {}, which owns shards. Check its --advertise.", lost->url));
}

std::vector<std::string> Peers::reached() const {
  const std::lock_guard lock(mutex_);
  return reached_;
}

void Peers::accept(std::shared_ptr<http::Link> link, Executor& loop) {
  const auto visitor = std::make_shared<Visitor>(Visitor{loop});
  {
    const std::lock_guard lock(mutex_);
    if (visitors_.size() >= most_callers) return;
    visitors_.insert(visitor);
  }
  const auto hear = [this, weak = std::weak_ptr(visitor)](Parley parley) {
    const auto owner = weak.lock();
    if (parley.kind == Kind::call) {
      answer(owner, shards_, answerer_, answering_, std::move(parley));
    } else if (const auto found = owner->calls.find(parley.call); found != owner->calls.end()) {
      *found->second = true;
    }
  };
  const auto close = [this, weak = std::weak_ptr(visitor)] {
    const auto owner = weak.lock();
    for (const auto& [call, abandoned] : owner->calls) *abandoned = true;
    owner->channel.reset();
    const std::lock_guard lock(mutex_);
    visitors_.erase(owner);
  };
  visitor->channel = std::make_unique<Channel>(std::move(link), secret_, self_, Channel::End::dialled, hear, close);
}

void Peers::dial(const Member& member) {
  if (channels_.contains(member.id)) return;
  channels_[member.id] = std::make_unique<Channel>(
      http::dial(loop_, member.url, peer_path), secret_, member.id, Channel::End::dialling,
      [this](Parley parley) { hear(std::move(parley)); }, [this, id = member.id] { hang_up(id); });
}

void Peers::hang_up(const std::string& node) {
  std::vector<std::uint64_t> lost;
  for (const auto& [call, pending] : pending_) {
    if (pending.sent_to == node) lost.push_back(call);
  }
  channels_.erase(node);
  for (const std::uint64_t call : lost)
    finish(call, unavailable("The node that had the request went silent, and it may or may not have taken effect."));
}

shard::Reply<std::string> Peers::call(shard::Caller& caller, store::ShardId shard, std::uint64_t question,
                                      std::string body) {
  struct Awaiter : std::suspend_always {
    void await_suspend(std::coroutine_handle<> coroutine) {
      pending.done = [this, coroutine](aws::Result<std::string> result) {
        outcome = std::move(result);
        loop.post(coroutine);
      };
      peers.loop_.post([this] {
        const std::uint64_t call = pending.parley.call = ++peers.calls_;
        if (peers.pending_.empty()) peers.timer_->set(busy_tick, [&self = peers] { self.tick(); });
        peers.pending_.emplace(call, std::move(pending));
        peers.dispatch(call);
      });
    }

    Peers& peers;
    Executor& loop;
    Pending pending;
    aws::Result<std::string> outcome;
  };
  caller.off_loop = false;
  Awaiter awaiter{
      {},
      *this,
      caller.loop,
      {{Kind::call, 0, shard, question, std::move(body)}, caller.abandoned, Clock::now() + longest_wait_for_owner}};
  co_await awaiter;
  co_return std::move(awaiter.outcome);
}

void Peers::dispatch(std::uint64_t call) {
  Pending& pending = pending_.at(call);
  const auto latest = view();
  if (!latest) return finish(call, unavailable("This node cannot reach the database."));
  const auto channel = channels_.find(latest->owners.at(pending.parley.shard));
  if (channel != channels_.end() && channel->second->is_open()) {
    pending.sent_to = channel->first;
    return channel->second->send(pending.parley);
  }
  if (Clock::now() > pending.deadline) finish(call, unavailable("No node that owns the resource can be reached."));
}

void Peers::hear(Parley parley) {
  const auto found = pending_.find(parley.call);
  if (found == pending_.end()) return;
  if (parley.kind == Kind::reply) return finish(parley.call, std::move(parley.body));
  auto error = unpacked<aws::Error>(parley.body);
  if (error.code != aws::Code::not_owner) return finish(parley.call, std::unexpected(std::move(error)));
  if (Clock::now() > found->second.deadline) return finish(parley.call, unavailable("The resource is changing nodes."));
  found->second.sent_to.clear();
}

void Peers::finish(std::uint64_t call, aws::Result<std::string> outcome) {
  pending_.extract(call).mapped().done(std::move(outcome));
}

void Peers::tick() {
  for (auto next = pending_.begin(); next != pending_.end();) {
    auto& [call, pending] = *next++;
    if (pending.sent_to.empty()) {
      pending.cancelled = false;
      dispatch(call);
    } else if ((pending.abandoned && (cancelling_ || *pending.abandoned)) && !std::exchange(pending.cancelled, true)) {
      channels_.at(pending.sent_to)->send({Kind::cancel, call});
    }
  }
  if (!pending_.empty()) timer_->set(busy_tick, [this] { tick(); });

  // A channel to a node that has left closes by itself.
  const std::lock_guard lock(mutex_);
  reached_.clear();
  for (const auto& [node, channel] : channels_) {
    if (channel->is_open()) reached_.push_back(node);
  }
}

}  // namespace nixie::cluster
