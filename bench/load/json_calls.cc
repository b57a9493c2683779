#include <iterator>
#include <stdexcept>

#include <fmt/core.h>
#include <simdjson.h>

#include "base/text.h"
#include "calls.h"

namespace nixie::load {
namespace {

// Enough for the characters that Messages uses.
void append_escaped(std::string_view text, std::string& json) {
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') json += '\\';
    json += c == '\n' ? 'n' : c;
  }
}

class JsonCalls : public Calls {
 public:
  explicit JsonCalls(const Options& options) : Calls(options, append_escaped) {}

  void send(std::span<const std::uint64_t> numbers, Call& call) const override {
    open(batched() ? "SendMessageBatch" : "SendMessage", options.queue_of(numbers.front()), call);
    entries(numbers.size(), call.body, [&](std::size_t index) { append_message(numbers[index], call.body); });
  }

  void receive(const Poll& poll, Call& call) const override {
    open("ReceiveMessage", poll.queue, call);
    if (options.attributes > 0) call.body += R"("MessageAttributeNames":["All"],)";
    fmt::format_to(std::back_inserter(call.body),
                   R"("MaxNumberOfMessages":{},"VisibilityTimeout":{},"WaitTimeSeconds":{}}})", poll.most,
                   poll.hide.count(), poll.wait.count());
  }

  void remove(std::span<const Receipt> receipts, Call& call) const override {
    open(batched() ? "DeleteMessageBatch" : "DeleteMessage", options.queue_of(receipts.front().number), call);
    entries(receipts.size(), call.body,
            [&](std::size_t index) { call.body.append(R"("ReceiptHandle":")").append(receipts[index].handle) += '"'; });
  }

  void expect_success(std::string_view reply, std::size_t entries) override {
    if (!batched()) return;
    simdjson::dom::array successful;
    if (parse(reply)["Successful"].get(successful) != simdjson::SUCCESS || successful.size() != entries) {
      throw std::runtime_error("entries of a batch failed: " + printable(reply.substr(0, 1000)));
    }
  }

  void read_messages(std::string_view reply, std::vector<Receipt>& receipts) override {
    simdjson::dom::array list;
    if (parse(reply)["Messages"].get(list) != simdjson::SUCCESS) return;
    for (const simdjson::dom::element message : list) {
      std::string_view body = message["Body"];
      if (options.enveloped) body = envelopes_.parse(body.data(), body.size())["Message"];
      const std::uint64_t number = messages.number_of(body);
      for (std::size_t index = 0; index < options.attributes; ++index) {
        const std::string_view value = message["MessageAttributes"][Messages::attribute_name(index)]["StringValue"];
        if (value != messages.attribute_value(number, index)) throw std::runtime_error("an attribute has changed");
      }
      receipts.push_back({number, std::string(std::string_view(message["ReceiptHandle"]))});
    }
  }

 private:
  void open(std::string_view action, std::size_t queue, Call& call) const {
    call.action = action;
    call.query = false;
    call.body.assign(R"({"QueueUrl":")").append(options.url_of(queue)).append("\",");
  }

  // Ends the call with its entries, or with the fields of its one message.
  void entries(std::size_t count, std::string& json, const auto& append_fields) const {
    if (batched()) json += R"("Entries":[)";
    for (std::size_t index = 0; index < count; ++index) {
      if (batched()) fmt::format_to(std::back_inserter(json), R"({}{{"Id":"{}",)", index > 0 ? "," : "", index);
      append_fields(index);
      json += '}';
    }
    if (batched()) json += "]}";
  }

  void append_message(std::uint64_t number, std::string& json) const {
    const auto out = std::back_inserter(json);
    if (grouped()) fmt::format_to(out, R"("MessageGroupId":"g{}",)", options.group_of(number));
    if (options.fifo()) fmt::format_to(out, R"("MessageDeduplicationId":"{}",)", deduplication_id(number));
    if (options.max_delay_seconds > 0) fmt::format_to(out, R"("DelaySeconds":{},)", delay_seconds(number));
    for (std::size_t index = 0; index < options.attributes; ++index) {
      json.append(index == 0 ? R"("MessageAttributes":{")" : "\"").append(Messages::attribute_name(index));
      json.append(R"(":{"DataType":"String","StringValue":")").append(messages.attribute_value(number, index));
      json += index + 1 == options.attributes ? "\"}}," : "\"},";
    }
    messages.append_body(number, json += R"("MessageBody":")");
    json += '"';
  }

  simdjson::dom::element parse(std::string_view json) { return parser_.parse(json.data(), json.size(), false); }

  simdjson::dom::parser parser_;
  simdjson::dom::parser envelopes_;
};

}  // namespace

std::unique_ptr<Calls> json_calls(const Options& options) {
  return std::make_unique<JsonCalls>(options);
}

}  // namespace nixie::load
