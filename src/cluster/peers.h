#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "base/latest.h"
#include "cluster/channel.h"
#include "cluster/view.h"
#include "http/event_loop.h"
#include "shard/caller.h"

namespace nixie::cluster {

inline constexpr std::string_view peer_path = "/_nixie/peer";

struct Visitor;

// Takes calls to the node that owns a shard, and answers those of other nodes. It keeps a channel to every member,
// itself included, on one loop. Thread-safe.
class Peers {
 public:
  // Answers a call for a shard, or says not_owner.
  using Answerer = std::function<shard::Reply<std::string>(shard::Caller& caller, store::ShardId shard,
                                                           std::uint64_t question, std::string body)>;

  Peers(http::EventLoop& loop, std::string self, std::string secret, shard::Shards shards, Answerer answerer);
  ~Peers();

  [[nodiscard]] const std::string& self() const { return self_; }

  // Null while the database is out of reach.
  [[nodiscard]] std::shared_ptr<const View> view() const { return view_.get(); }
  void set_view(std::shared_ptr<const View> view);

  [[nodiscard]] std::vector<std::string> reached() const;

  // Whether the owner of some shard has been out of reach for longer than a takeover lasts.
  [[nodiscard]] bool is_cut_off() const { return cut_off_; }

  // Waits for the shard to have an owner. It is sent again only after not_owner, since silence is ambiguous.
  shard::Reply<std::string> call(shard::Caller& caller, store::ShardId shard, std::uint64_t question, std::string body);

  // For a link that another node has dialled. On that link's loop.
  void accept(std::shared_ptr<http::Link> link, Executor& loop);

  // For a node that is stopping: the owners answer its long polls within a second.
  void cancel_calls() { cancelling_ = true; }
  [[nodiscard]] bool is_answering() const { return answering_ > 0; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Pending {
    Parley parley;
    std::shared_ptr<const std::atomic<bool>> abandoned;
    Clock::time_point deadline;  // for finding an owner
    std::move_only_function<void(aws::Result<std::string>)> done;
    std::string sent_to;  // empty while it waits
    bool cancelled = false;
  };

  void tick();
  void watch_owners(const View& view);
  void dial(const Member& member);
  void hang_up(const std::string& node);
  void dispatch(std::uint64_t call);
  void hear(Parley parley);
  void finish(std::uint64_t call, aws::Result<std::string> outcome);

  http::EventLoop& loop_;
  std::string self_;
  store::Cipher secret_;
  shard::Shards shards_;
  Answerer answerer_;
  Latest<const View> view_;
  std::atomic<bool> cancelling_ = false;
  std::atomic<bool> cut_off_ = false;
  std::atomic<int> answering_ = 0;

  mutable std::mutex mutex_;
  std::vector<std::string> reached_;
  std::set<std::shared_ptr<Visitor>> visitors_;  // until their links close

  // Only on the loop.
  std::unique_ptr<Timer> timer_;
  std::map<std::string, std::unique_ptr<Channel>> channels_;
  std::map<std::uint64_t, Pending> pending_;
  std::uint64_t calls_ = 0;
  Clock::time_point reached_all_at_ = Clock::now();
};

}  // namespace nixie::cluster
