#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "aws/error.h"

namespace nixie::shard {

// Holds every reply and outgoing effect until the batch that was open when it was decided has committed. One batch
// is committing while the next fills. Batches are numbered from 1.
class Gate {
 public:
  using Release = std::move_only_function<void(aws::Result<>)>;

  void hold(Release release) { open_.push_back(std::move(release)); }

  // For a batch that has not committed: the open one or the one before.
  void hold_for(std::uint64_t batch, Release release) {
    (busy_ && batch == committed_ + 1 ? committing_ : open_).push_back(std::move(release));
  }

  [[nodiscard]] bool busy() const { return busy_; }
  [[nodiscard]] bool has_waiters() const { return !open_.empty(); }
  [[nodiscard]] std::uint64_t committed() const { return committed_; }

  void begin_commit() {
    busy_ = true;
    committing_.swap(open_);
  }

  void end_commit() {
    busy_ = false;
    ++committed_;
    for (Release& release : std::exchange(committing_, {})) release({});
  }

  void fail(const aws::Error& error) {
    for (auto* waiters : {&committing_, &open_}) {
      for (Release& release : std::exchange(*waiters, {})) release(std::unexpected(error));
    }
  }

 private:
  std::vector<Release> open_;
  std::vector<Release> committing_;
  std::uint64_t committed_ = 0;
  bool busy_ = false;
};

}  // namespace nixie::shard
