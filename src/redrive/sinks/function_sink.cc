#include "redrive/sinks/sinks.h"

namespace nixie::redrive {

namespace {

class FunctionSink final : public Sink {
 public:
  FunctionSink(Effect effect, Consume consume) : Sink({.effect = effect}), consume_(std::move(consume)) {}

  void deliver(std::span<const Letter> letters, Done done) override {
    const Fallible<> consumed = consume_(letters);
    done({letters.size(), consumed ? Receipt() : Receipt{Receipt::State::fatal, consumed.error().message}});
  }

 private:
  Consume consume_;
};

}  // namespace

std::unique_ptr<Sink> function_sink(Sink::Effect effect, Consume consume) {
  return std::make_unique<FunctionSink>(effect, std::move(consume));
}

}  // namespace nixie::redrive
