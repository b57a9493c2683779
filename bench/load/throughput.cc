#include <ctime>

#include <fmt/core.h>
#include <simdjson.h>

#include "consumer.h"
#include "producer.h"
#include "workloads.h"

namespace nixie::load {
namespace {

using std::chrono::seconds;

// The time of a run starts once its connections are open.
struct Run {
  explicit Run(const Options& options) : calls(calls_for(options)), connections(options.target, options.connections) {}

  [[nodiscard]] double elapsed() const { return std::chrono::duration<double>(Clock::now() - start).count(); }

  // If `cpuSeconds` is near `seconds`, this program may have been the bottleneck.
  [[nodiscard]] std::string figures(std::uint64_t messages) const {
    const double cpu = static_cast<double>(std::clock() - cpu_at_start) / CLOCKS_PER_SEC;
    return fmt::format(R"({{"messages":{},"seconds":{},"cpuSeconds":{}}})", messages, elapsed(), cpu);
  }

  std::unique_ptr<Calls> calls;
  Connections connections;
  Clock::time_point start = Clock::now();
  std::clock_t cpu_at_start = std::clock();
};

class Stream : public Workload {
 public:
  Stream(const Options& options, const Run& run)
      : options_(options),
        run_(run),
        producer_(options, *run.calls, endless),
        consumer_(options, *run.calls, endless, seconds(20)),
        sends_(options.connections) {}

  bool next(std::size_t connection, Call& call) override {
    sending_ = sending_ && run_.elapsed() < options_.seconds;
    const std::size_t half = options_.connections / 2;
    sends_[connection] = false;
    if (consuming_ < half && consumer_.next(connection, call)) return ++consuming_, true;
    if (!sending_ || producing_ == half || waiting() >= options_.messages) return false;
    if (!producer_.next(connection, call)) return false;
    ++producing_;
    return sends_[connection] = true;
  }

  void on_reply(std::size_t connection, std::string_view reply) override {
    --(sends_[connection] ? producing_ : consuming_);
    sends_[connection] ? producer_.on_reply(connection, reply) : consumer_.on_reply(connection, reply);
  }

  [[nodiscard]] bool done() const override { return !sending_ && waiting() == 0; }
  [[nodiscard]] std::uint64_t deleted() const { return consumer_.deleted(); }

 private:
  static constexpr Numbers endless{0, 1 << 26};

  [[nodiscard]] std::uint64_t waiting() const { return producer_.started() - consumer_.deleted(); }

  const Options& options_;
  const Run& run_;
  Producer producer_;
  Consumer consumer_;
  std::vector<bool> sends_;  // for each connection, whether its call is the producer's
  std::size_t producing_ = 0;
  std::size_t consuming_ = 0;
  bool sending_ = true;
};

// A server may dead-letter only during a receive, so receives go on, and each empty one is followed by a count.
class Failer : public Workload {
 public:
  Failer(const Options& options, Calls& calls)
      : options_(options), calls_(calls), ledger_(options, {0, options.messages}), counts_(options.connections) {}

  bool next(std::size_t connection, Call& call) override {
    if (counts_[connection]) {
      call = {"GetQueueAttributes", false,
              fmt::format(R"({{"QueueUrl":"{}","AttributeNames":["All"]}})", options_.queue_url)};
    } else {
      calls_.receive({.most = options_.batch, .hide = seconds(0)}, call);
    }
    return true;
  }

  void on_reply(std::size_t connection, std::string_view reply) override {
    if (counts_[connection]) {
      const simdjson::dom::element attributes = parser_.parse(reply.data(), reply.size(), false)["Attributes"];
      const auto none = [&](std::string_view name) { return std::string_view(attributes[name]) == "0"; };
      empty_ = empty_ || (none("ApproximateNumberOfMessages") && none("ApproximateNumberOfMessagesNotVisible"));
      counts_[connection] = false;
      return ledger_.expect_progress();
    }
    receipts_.clear();
    calls_.read_messages(reply, receipts_);
    for (const Receipt& receipt : receipts_) ledger_.record(receipt.number, 0);
    counts_[connection] = receipts_.empty();
  }

  [[nodiscard]] bool done() const override { return empty_ && ledger_.count() == options_.messages; }

 private:
  const Options& options_;
  Calls& calls_;
  Ledger ledger_;
  std::vector<bool> counts_;  // for each connection, whether its call is a count
  std::vector<Receipt> receipts_;
  simdjson::dom::parser parser_;
  bool empty_ = false;
};

}  // namespace

std::string send_all(const Options& options) {
  Run run(options);
  Producer producer(options, *run.calls, {0, options.messages});
  run.connections.run(producer);
  return run.figures(options.messages);
}

std::string consume(const Options& options) {
  Run run(options);
  Consumer consumer(options, *run.calls, {0, options.messages}, seconds(1));
  run.connections.run(consumer);
  return run.figures(consumer.deleted());
}

std::string cycle(const Options& options) {
  Run run(options);
  Numbers lap;
  while (lap.end == 0 || run.elapsed() < options.seconds) {
    lap = {lap.end, lap.end + options.messages};
    Producer producer(options, *run.calls, lap);
    run.connections.run(producer);
    Consumer consumer(options, *run.calls, lap, seconds(0));
    run.connections.run(consumer);
  }
  return run.figures(lap.end);
}

std::string stream(const Options& options) {
  Run run(options);
  Stream both(options, run);
  run.connections.run(both);
  return run.figures(both.deleted());
}

std::string fail_all(const Options& options) {
  Run run(options);
  Failer failer(options, *run.calls);
  run.connections.run(failer);
  return run.figures(options.messages);
}

}  // namespace nixie::load
