#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "base/executor.h"

namespace nixie {

// A coroutine that starts when it is awaited, and is owned by the one that awaits it.
//
// Only a named task can be awaited, because GCC 12 destroys some temporaries of a co_await expression twice.
template <class T>
class [[nodiscard]] Task {
 public:
  // NOLINTNEXTLINE(readability-identifier-naming): the language's name.
  struct promise_type {
    struct ResumeCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void return_value(T result) { value.emplace(std::move(result)); }
    void unhandled_exception() { exception = std::current_exception(); }

    std::coroutine_handle<> caller;
    std::optional<T> value;
    std::exception_ptr exception;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  auto operator co_await() & { return Awaiter{{}, handle_}; }

 private:
  struct Awaiter : std::suspend_always {
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
      handle.promise().caller = caller;
      return handle;
    }
    T await_resume() {
      if (handle.promise().exception) std::rethrow_exception(handle.promise().exception);
      return std::move(*handle.promise().value);
    }

    std::coroutine_handle<promise_type> handle;
  };

  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

// A coroutine that starts at once and frees itself. Whoever starts one must know when it has ended.
struct Detached {
  // NOLINTNEXTLINE(readability-identifier-naming): the language's name.
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

// Awaiting it moves the coroutine to an executor.
struct ResumeOn : std::suspend_always {
  explicit ResumeOn(Executor& target) : executor(&target) {}
  void await_suspend(std::coroutine_handle<> self) const { executor->post(self); }

  Executor* executor;
};

}  // namespace nixie
