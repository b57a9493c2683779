#include "resources/apply.h"

#include <filesystem>
#include <future>

#include "api/metrics/telemetry.h"
#include "base/file.h"
#include "http/event_loop.h"
#include "resources/steps.h"
#include "shard/shard.h"
#include "store/memory_store.h"

namespace nixie::resources {
namespace {

// A server with the real one's flags and an empty store. No postroom or worker serves its shard, so nothing leaves it.
class Rehearsal {
 public:
  explicit Rehearsal(const api::Front& real)
      : shard_(std::make_unique<shard::Shard>(environment(real.backend.shards.front()->environment()))),
        front_{.backend = {shard::Shards(&shard_, 1), loop_, real.backend.postroom, real.backend.functions, telemetry_,
                           real.backend.strict},
               .site = real.site} {}
  ~Rehearsal() { loop_.stop(); }

  Fallible<> run(const std::vector<Declaration>& declarations) {
    std::promise<Fallible<>> started;
    auto outcome = started.get_future();
    shard_->start([started = std::move(started)](Fallible<> loaded) mutable { started.set_value(std::move(loaded)); });
    NIXIE_TRY(outcome.get());
    return take_steps(front_, loop_, declarations);
  }

 private:
  shard::Environment environment(const shard::Environment& real) {
    return {.limits = real.limits,
            .store = *store_,
            .home = loop_,
            .timer = *timer_,
            .writer = loop_,
            .reader = loop_,
            .clock = real.clock,
            .report = real.report,
            .courier = [](auto&&...) {},  // no declaration sends a message

            .furnish = real.furnish};
  }

  http::EventLoop loop_{"nixie-rehearsal"};
  std::unique_ptr<Timer> timer_ = loop_.make_timer();
  std::unique_ptr<store::Store> store_ = store::make_memory_store();
  api::Telemetry telemetry_;
  std::unique_ptr<shard::Shard> shard_;
  api::Front front_;
};

Fallible<> apply_text(const api::Front& front, Executor& loop, const std::string& text,
                      const std::filesystem::path& folder) {
  const auto declarations = read_declarations(text, folder);
  NIXIE_TRY(declarations);
  NIXIE_TRY(Rehearsal(front).run(*declarations));
  return take_steps(front, loop, *declarations);
}

}  // namespace

Fallible<> apply(const api::Front& front, Executor& loop, const std::string& path) {
  const auto text = read_text_file(path);
  NIXIE_TRY(text);
  const auto applied = apply_text(front, loop, *text, std::filesystem::path(path).parent_path());
  return applied ? applied : failure("{}, {}", path, applied.error().message);
}

}  // namespace nixie::resources
