#pragma once

#include <functional>

#include "base/time.h"

namespace nixie {

using Action = std::move_only_function<void()>;

// Runs actions one at a time, in the order they were posted.
class Executor {
 public:
  virtual ~Executor() = default;

  // Thread-safe. Never runs `action` before it returns.
  virtual void post(Action action) = 0;
};

// Belongs to an executor, and is used only from its actions.
class Timer {
 public:
  virtual ~Timer() = default;

  // Replaces what was set before, which may still run if its time had come.
  virtual void set(Duration delay, Action action) = 0;
};

}  // namespace nixie
