#include "functions/workers/fleet.h"

#include <algorithm>

#include "base/log.h"

namespace nixie::functions {

std::size_t Fleet::Pool::count(Worker::State state) const {
  return std::ranges::count(workers, state, &Worker::state);
}

Fleet::Fleet(const std::unique_ptr<http::EventLoop>& loop, Workshop& workshop, const Limits& limits)
    : loop_(*loop), workshop_(workshop), limits_(limits), ports_(loop), growth_timer_(loop->make_timer()) {}

std::size_t Fleet::admitted(queue::QueueId function) const {
  const auto found = loads_.find(function);
  return found == loads_.end() ? 0 : found->second.admitted;
}

void Fleet::run(Invocation invocation) {
  ++admitted_;
  ++loads_[invocation.function->id].admitted;
  Pool& pool = pool_for(invocation);
  pool.function = invocation.function;
  pool.used_at = Worker::Clock::now();
  pool.line.push_back({std::move(invocation), pool.used_at});
  serve(pool);
}

Fleet::Pool& Fleet::pool_for(const Invocation& invocation) {
  const auto [found, added] = pools_.try_emplace(invocation.version->revision);
  Pool& pool = found->second;
  if (!added) return pool;
  pool.version = invocation.version;
  workshop_.prepare(invocation.function, invocation.version, [this, &pool](Fallible<Command> command) {
    loop_.post([this, &pool, command = std::move(command)]() mutable { prepared(pool, std::move(command)); });
  });
  return pool;
}

void Fleet::prepared(Pool& pool, Fallible<Command> command) {
  pool.command = command.value_or(Command());
  if (!command) {
    const std::string why = fmt::format("cannot start {}: {}", pool.function->name.arn(), command.error().message);
    log_error(why);
    pool.outdated = true;
    while (!pool.line.empty()) complete_first(pool, {.payload = why});
  }
  serve(pool);
  close_if_unused(pool);
}

void Fleet::serve(Pool& pool) {
  if (!pool.command) return;
  // An invocation that was admitted runs, even if the function has since been throttled to nothing.
  const std::size_t reserved = std::max<std::int64_t>(1, pool.function->reserved_concurrency.value_or(INT32_MAX));
  const auto allowed = [&] {
    return pool.line.empty() ? 0 : reserved - std::min(reserved, loads_.at(pool.function->id).running);
  };
  // Always from the first, so that as few as possible stay warm.
  for (const auto& worker : pool.workers) {
    if (worker->state() != Worker::State::idle) continue;
    if (pool.line.empty() && pool.outdated) worker->stop("");
    if (allowed() == 0) continue;
    const std::size_t running = ++loads_.at(pool.function->id).running;
    pool.function->counters->note(Measure::concurrent_executions, static_cast<double>(running));
    worker->run(std::move(pool.line.front().invocation));
    pool.line.pop_front();
  }
  if (allowed() > 0) grow(pool, allowed());
}

void Fleet::serve_all() {
  for (auto& [revision, pool] : pools_) {
    if (!pool.line.empty()) serve(pool);
  }
}

void Fleet::grow(Pool& pool, std::size_t allowed) {
  const bool has_none = pool.count(Worker::State::dying) == pool.workers.size();
  if (has_none && make_room(pool)) start_worker(pool);
  if (pool.line.empty()) return;
  if (Worker::Clock::now() - pool.line.front().since >= limits_.patience) {
    const std::size_t wanted = std::min({pool.line.size(), allowed, limits_.starting});
    for (std::size_t count = pool.count(Worker::State::starting); count < wanted && !pool.line.empty(); ++count) {
      if (make_room(pool)) start_worker(pool);
    }
  } else if (!std::exchange(growth_due_, true)) {
    growth_timer_->set(limits_.patience, [this] {
      growth_due_ = false;
      serve_all();
    });
  }
}

// If there is none, it stops the worker that has been idle longest, whose end brings another look.
bool Fleet::make_room(const Pool& pool) {
  if (workers_ < limits_.workers) return true;
  Worker* idlest = nullptr;
  for (const auto& [revision, other] : pools_) {
    for (const auto& worker : other.workers) {
      if (worker->state() != Worker::State::idle || !other.line.empty()) continue;
      if (idlest == nullptr || worker->since() < idlest->since()) idlest = worker.get();
    }
  }
  if (idlest != nullptr) idlest->stop("");
  return pool.workers.empty() && workers_ < 2 * limits_.workers;
}

void Fleet::start_worker(Pool& pool) {
  Worker::Listener listener{
      .idle = [this, &pool] { serve(pool); },
      .finished =
          [this](Invocation invocation, Completion completion) {
            const FunctionPointer function = invocation.function;
            --loads_.at(function->id).running;
            complete(std::move(invocation), std::move(completion));
            // Another version may have been waiting for its place.
            if (function->reserved_concurrency) loop_.post([this] { serve_all(); });
          },
      .failed_to_start = [this, &pool](Completion completion) { complete_first(pool, std::move(completion)); },
      .ended =
          [this, &pool](Worker& ended) {
            std::erase_if(pool.workers, [&](const auto& worker) { return worker.get() == &ended; });
            --workers_;
            serve_all();
            close_if_unused(pool);
          }};
  const auto worker = std::make_shared<Worker>(loop_, *pool.function, pool.version, std::move(listener));
  const auto address = ports_.lend_to(worker);
  if (!address) return complete_first(pool, {.payload = address.error().message});
  pool.workers.push_back(worker);
  ++workers_;
  Command command = *pool.command;
  command.environment.push_back("AWS_LAMBDA_RUNTIME_API=" + *address);
  worker->start(std::move(command));
}

void Fleet::complete(Invocation invocation, Completion completion) {
  if (completion.kind != Completion::Kind::interrupted) {
    queue::SharedCounters& counters = *invocation.function->counters;
    counters.note(Measure::invocations);
    counters.note(Measure::function_errors, completion.kind == Completion::Kind::function_error ? 1 : 0);
    counters.note(Measure::duration, static_cast<double>(completion.took.count()) / 1000);
  }
  --admitted_;
  if (--loads_.at(invocation.function->id).admitted == 0) loads_.erase(invocation.function->id);
  loop_.post([done = std::move(invocation.done), completion = std::move(completion)]() mutable {
    done(std::move(completion));
  });
}

void Fleet::complete_first(Pool& pool, Completion completion) {
  if (pool.line.empty()) return;
  complete(std::move(pool.line.front().invocation), std::move(completion));
  pool.line.pop_front();
}

void Fleet::close_if_unused(Pool& pool) {
  if (!pool.command || !pool.workers.empty() || !pool.line.empty()) return;
  // Or else a function that crashes would be unpacked again for each invocation.
  if (!pool.outdated && Worker::Clock::now() - pool.used_at < limits_.idle) return;
  const std::string revision = pool.version->revision;
  workshop_.discard(revision);
  pools_.erase(revision);
}

void Fleet::keep_only(const std::set<std::string>& revisions) {
  for (auto& [revision, pool] : pools_) {
    pool.outdated = !revisions.contains(revision);
    serve(pool);
  }
}

void Fleet::sweep() {
  const auto now = Worker::Clock::now();
  for (auto next = pools_.begin(); next != pools_.end();) {
    Pool& pool = (next++)->second;
    for (const auto& worker : pool.workers) {
      if (worker->state() == Worker::State::idle && now - worker->since() >= limits_.idle) worker->stop("");
      worker->check_memory();
    }
    serve(pool);
    close_if_unused(pool);
  }
}

void Fleet::interrupt(std::string_view why) {
  for (auto& [revision, pool] : pools_) {
    while (!pool.line.empty()) complete_first(pool, {.payload = std::string(why)});
    for (const auto& worker : pool.workers) worker->stop(why);
  }
}

}  // namespace nixie::functions
