#include "workloads.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <deque>
#include <iterator>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <poll.h>
#include <simdjson.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/text.h"
#include "connections.h"
#include "messages.h"

namespace nixie::load {
namespace {

using Clock = std::chrono::steady_clock;
using simdjson::dom::element;

constexpr std::uint64_t run_length = 10;  // so many consecutive numbers share a FIFO group
constexpr auto patience = std::chrono::seconds(30);

class SqsWorkload : public Workload {
 protected:
  explicit SqsWorkload(const Options& options) : options(options), messages(options.bytes) {}

  void open_call(std::string& json) const { ((json += R"({"QueueUrl":")") += options.queue_url) += "\","; }

  element parse(std::string_view json) { return parser_.parse(json.data(), json.size(), false); }

  void expect_all_successful(std::string_view json, std::size_t entries) {
    simdjson::dom::array successful;
    if (parse(json)["Successful"].get(successful) != simdjson::SUCCESS || successful.size() != entries) {
      throw std::runtime_error("entries of a batch failed: " + printable(json.substr(0, 1000)));
    }
  }

  [[nodiscard]] std::size_t group_of(std::uint64_t number) const { return number / run_length % options.groups; }
  [[nodiscard]] std::uint64_t next_in_group(std::uint64_t number) const {
    return ++number % run_length != 0 || options.groups == 0 ? number : number + (options.groups - 1) * run_length;
  }

  const Options& options;
  const Messages messages;

 private:
  simdjson::dom::parser parser_;
};

// A FIFO group has one send open at a time, or its order would be unknown.
class Sender : public SqsWorkload {
 public:
  explicit Sender(const Options& options) : SqsWorkload(options), calls_(options.connections) {
    for (std::size_t group = 0; group < std::max<std::size_t>(options.groups, 1); ++group) offer(group * run_length);
  }

  std::string_view next(std::size_t connection, std::string& json) override {
    if (ready_.empty()) return {};
    Call& call = calls_[connection] = {ready_.front(), 0};
    ready_.pop_front();
    const bool batched = options.batch > 1;
    open_call(json);
    if (batched) json += R"("Entries":[)";
    for (; call.entries < options.batch && call.next < options.messages; call.next = next_in_group(call.next)) {
      if (batched)
        fmt::format_to(std::back_inserter(json), R"({}{{"Id":"{}",)", call.entries > 0 ? "," : "", call.entries);
      ++call.entries;
      if (options.groups > 0) {
        json += fmt::format(R"("MessageGroupId":"g{}","MessageDeduplicationId":"{}",)", group_of(call.next), call.next);
      }
      messages.append_escaped(call.next, json += R"("MessageBody":")");
      json += "\"}";
    }
    if (batched) json += "]}";
    if (options.groups == 0) offer(call.next);
    return batched ? "SendMessageBatch" : "SendMessage";
  }

  void on_reply(std::size_t connection, std::string_view json) override {
    const Call& call = calls_[connection];
    if (options.batch > 1) expect_all_successful(json, call.entries);
    if (options.groups > 0) offer(call.next);
    sent_ += call.entries;
  }

  [[nodiscard]] bool done() const override { return sent_ == options.messages; }

 private:
  struct Call {
    std::uint64_t next = 0;  // the number after its last
    std::size_t entries = 0;
  };

  void offer(std::uint64_t number) {
    if (number < options.messages) ready_.push_back(number);
  }

  std::deque<std::uint64_t> ready_;  // the first numbers of the calls that may start
  std::vector<Call> calls_;
  std::uint64_t sent_ = 0;
};

class Publisher : public Workload {
 public:
  explicit Publisher(const Options& options)
      : options_(options), messages_(options.bytes), entries_(options.connections) {}

  std::string_view next(std::size_t connection, std::string& form) override {
    if (next_ == options_.messages) return {};
    form += "Version=2010-03-31&TopicArn=" + percent_encode(options_.topic_arn);
    entries_[connection] = std::min<std::uint64_t>(options_.batch, options_.messages - next_);
    for (std::size_t entry = 1; entry <= entries_[connection]; ++entry, ++next_) {
      fmt::format_to(std::back_inserter(form),
                     "{0}Id={1}{0}{2}1.Name=kind{0}{2}1.Value.DataType=String{0}{2}1.Value.StringValue=order"
                     "{0}{2}2.Name=amount{0}{2}2.Value.DataType=Number{0}{2}2.Value.StringValue={3}{0}Message=",
                     fmt::format("&PublishBatchRequestEntries.member.{}.", entry), entry, "MessageAttributes.entry.",
                     next_ % 1000);
      messages_.append_encoded(next_, form);
    }
    return "PublishBatch";
  }

  void on_reply(std::size_t connection, std::string_view xml) override {
    if (xml.contains("<Code>"))
      throw std::runtime_error("entries of a batch failed: " + printable(xml.substr(0, 1000)));
    published_ += entries_[connection];
  }

  [[nodiscard]] bool speaks_query() const override { return true; }
  [[nodiscard]] bool done() const override { return published_ == options_.messages; }

 private:
  const Options& options_;
  const Messages messages_;
  std::vector<std::size_t> entries_;  // of each connection's call
  std::uint64_t next_ = 0;
  std::uint64_t published_ = 0;
};

class Receiver : public SqsWorkload {
 public:
  Receiver(const Options& options, bool deletes)
      : SqsWorkload(options), deletes_(deletes), held_(options.connections), seen_(options.messages) {
    wanted_ = options.only_bad_mode ? (options.messages + 2) / 3 : options.messages;
    if (options.take > 0) wanted_ = std::min(wanted_, options.take);
    for (std::size_t group = 0; group < options.groups; ++group) due_.push_back(group * run_length);
  }

  std::string_view next(std::size_t connection, std::string& json) override {
    open_call(json);
    if (const Held& held = held_[connection]; held.count > 0) {
      json += options.batch > 1 ? R"("Entries":[)" + held.entries + "]}" : held.entries;
      return options.batch > 1 ? "DeleteMessageBatch" : "DeleteMessage";
    }
    if (received_ >= wanted_) return {};
    fmt::format_to(std::back_inserter(json), R"("MaxNumberOfMessages":{},"VisibilityTimeout":{},"WaitTimeSeconds":1}})",
                   options.batch, deletes_ ? 600 : 0);
    return "ReceiveMessage";
  }

  void on_reply(std::size_t connection, std::string_view json) override {
    Held& held = held_[connection];
    if (held.count > 0) {
      if (options.batch > 1) expect_all_successful(json, held.count);
      settled += std::exchange(held.count, 0);
      held.entries.clear();
      return;
    }
    simdjson::dom::array list;
    if (parse(json)["Messages"].get(list) != simdjson::SUCCESS || list.size() == 0) {
      if (Clock::now() - last_progress_ < patience) return;
      throw std::runtime_error(fmt::format("{} of {} messages never came", wanted_ - received_, wanted_));
    }
    last_progress_ = Clock::now();
    for (const element message : list) {
      const std::string_view body = message["Body"];
      check(messages.number_of(
          options.enveloped ? std::string_view(envelopes_.parse(body.data(), body.size())["Message"]) : body));
      deletes_ ? hold(held, message["ReceiptHandle"]) : void(++settled);
    }
  }

  [[nodiscard]] bool done() const override { return settled >= wanted_; }

  std::uint64_t settled = 0;

 private:
  // What a connection has received and not yet deleted.
  struct Held {
    std::string entries;
    std::size_t count = 0;
  };

  void hold(Held& held, std::string_view handle) const {
    if (options.batch > 1) held.entries += fmt::format(R"({}{{"Id":"{}",)", held.count > 0 ? "," : "", held.count);
    ((held.entries += R"("ReceiptHandle":")") += handle) += "\"}";
    ++held.count;
  }

  void check(std::uint64_t number) {
    const auto wrong = [&](std::string_view what) {
      return std::runtime_error(fmt::format("message {} {}", number, what));
    };
    if (number >= options.messages || (options.only_bad_mode && !Messages::has_bad_mode(number))) {
      throw wrong("should not be in this queue");
    }
    if (seen_[number]) throw wrong("came twice");
    seen_[number] = true;
    ++received_;
    if (options.groups > 0 && std::exchange(due_[group_of(number)], next_in_group(number)) != number) {
      throw wrong("came out of its group's order");
    }
  }

  bool deletes_;
  simdjson::dom::parser envelopes_;
  std::vector<Held> held_;
  std::vector<bool> seen_;
  std::vector<std::uint64_t> due_;  // for each group
  std::uint64_t wanted_ = 0;
  std::uint64_t received_ = 0;
  Clock::time_point last_progress_ = Clock::now();
};

// It has one call open at a time. So that a long stall is not just one slow call among many, each call that fell due
// during it is counted too, as having waited for its end.
class Probe : public Sender {
 public:
  using Sender::Sender;

  std::string_view next(std::size_t connection, std::string& json) override {
    std::this_thread::sleep_until(started_ + interval);
    started_ = Clock::now();
    return Sender::next(connection, json);
  }

  void on_reply(std::size_t connection, std::string_view json) override {
    for (Clock::duration waited = Clock::now() - started_; waited.count() > 0; waited -= interval) {
      millis.push_back(std::chrono::duration<double, std::milli>(waited).count());
    }
    Sender::on_reply(connection, json);
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    stopped_ = poll(&input, 1, 0) > 0;
  }

  [[nodiscard]] bool done() const override { return stopped_ || Sender::done(); }

  std::vector<double> millis;

 private:
  static constexpr std::chrono::milliseconds interval{5};

  Clock::time_point started_;
  bool stopped_ = false;
};

// If `cpuSeconds` is near `seconds`, this program may have been the bottleneck.
std::string run(Workload& workload, const Options& options, const std::uint64_t& messages) {
  const std::clock_t cpu_before = std::clock();
  const double seconds = drive(workload, options.target, options.connections);
  const double cpu = static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC;
  return fmt::format(R"({{"messages":{},"seconds":{},"cpuSeconds":{}}})", messages, seconds, cpu);
}

}  // namespace

std::string send_all(const Options& options) {
  Sender sender(options);
  return run(sender, options, options.messages);
}

std::string publish_all(const Options& options) {
  Publisher publisher(options);
  return run(publisher, options, options.messages);
}

std::string consume(const Options& options) {
  Receiver receiver(options, true);
  return run(receiver, options, receiver.settled);
}

std::string fail_all(const Options& options) {
  Receiver receiver(options, false);
  return run(receiver, options, receiver.settled);
}

std::string probe(const Options& options) {
  Options single = options;
  single.batch = single.connections = 1;
  Probe workload(single);
  drive(workload, single.target, single.connections);
  std::vector<double>& millis = workload.millis;
  std::ranges::sort(millis);
  return fmt::format(R"({{"messages":{},"p99Millis":{}}})", millis.size(), millis.at(millis.size() * 99 / 100));
}

}  // namespace nixie::load
