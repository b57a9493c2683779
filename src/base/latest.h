#pragma once

#include <memory>
#include <mutex>

namespace nixie {

// A pointer that one thread replaces while others read it. GCC 12's std::atomic<std::shared_ptr> would be the same,
// but its load unlocks with relaxed order, and so races with the next store.
template <class T>
class Latest {
 public:
  [[nodiscard]] std::shared_ptr<T> get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

  void set(std::shared_ptr<T> value) {
    const std::lock_guard lock(mutex_);
    value_.swap(value);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<T> value_;
};

}  // namespace nixie
