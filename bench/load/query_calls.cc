#include <iterator>
#include <stdexcept>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "base/encoding.h"
#include "base/text.h"
#include "calls.h"

namespace nixie::load {
namespace {

void append_encoded(std::string_view text, std::string& form) {
  form += percent_encode(text);
}

void append_attribute(std::string_view entry, std::string_view name, std::string_view type, std::string_view value,
                      std::string& form) {
  fmt::format_to(std::back_inserter(form), "{0}.Name={1}{0}.Value.DataType={2}{0}.Value.StringValue={3}", entry, name,
                 type, value);
}

class QueryCalls : public Calls {
 public:
  explicit QueryCalls(const Options& options) : Calls(options, append_encoded) {}

  void send(std::span<const std::uint64_t> numbers, Call& call) const override {
    open(batched() ? "SendMessageBatch" : "SendMessage", options.queue_of(numbers.front()), call);
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      append_message(open_entry("SendMessageBatchRequestEntry", index, call.body), numbers[index], call.body);
    }
  }

  void receive(const Poll& poll, Call& call) const override {
    open("ReceiveMessage", poll.queue, call);
    if (options.attributes > 0) call.body += "&MessageAttributeName.1=All";
    fmt::format_to(std::back_inserter(call.body), "&MaxNumberOfMessages={}&VisibilityTimeout={}&WaitTimeSeconds={}",
                   poll.most, poll.hide.count(), poll.wait.count());
  }

  void remove(std::span<const Receipt> receipts, Call& call) const override {
    open(batched() ? "DeleteMessageBatch" : "DeleteMessage", options.queue_of(receipts.front().number), call);
    for (std::size_t index = 0; index < receipts.size(); ++index) {
      const std::string entry = open_entry("DeleteMessageBatchRequestEntry", index, call.body);
      append_encoded(receipts[index].handle, call.body.append(entry).append("ReceiptHandle="));
    }
  }

  void expect_success(std::string_view reply, std::size_t entries) override {
    std::size_t ids = 0;
    for (std::size_t at = 0; (at = reply.find("<Id>", at + 1)) != std::string_view::npos;) ++ids;
    if (batched() && (ids != entries || reply.contains("<Code>"))) {
      throw std::runtime_error("entries of a batch failed: " + printable(reply.substr(0, 1000)));
    }
  }

  void read_messages(std::string_view reply, std::vector<Receipt>& receipts) override {
    pugi::xml_document document;
    if (!document.load_buffer(reply.data(), reply.size())) throw std::runtime_error("a reply is not XML");
    const pugi::xml_node result = document.document_element().child("ReceiveMessageResult");
    for (const pugi::xml_node message : result.children("Message")) {
      const std::uint64_t number = messages.number_of(message.child_value("Body"));
      for (std::size_t index = 0; index < options.attributes; ++index) {
        const pugi::xml_node attribute = message.find_child(
            [name = Messages::attribute_name(index)](auto node) { return node.child_value("Name") == name; });
        if (attribute.child("Value").child_value("StringValue") != messages.attribute_value(number, index)) {
          throw std::runtime_error("an attribute has changed");
        }
      }
      receipts.push_back({number, message.child_value("ReceiptHandle")});
    }
  }

 protected:
  // Returns what the names of the entry's parameters start with.
  std::string open_entry(std::string_view list, std::size_t index, std::string& form) const {
    if (!batched()) return "&";
    std::string entry = fmt::format("&{}.{}.", list, index + 1);
    form.append(entry).append("Id=").append(std::to_string(index));
    return entry;
  }

 private:
  void open(std::string_view action, std::size_t queue, Call& call) const {
    call.action = action;
    call.query = true;
    call.body.assign("Action=").append(action).append("&Version=2012-11-05&QueueUrl=");
    append_encoded(options.url_of(queue), call.body);
  }

  void append_message(const std::string& entry, std::uint64_t number, std::string& form) const {
    const auto out = std::back_inserter(form);
    if (grouped()) fmt::format_to(out, "{}MessageGroupId=g{}", entry, options.group_of(number));
    if (options.fifo()) fmt::format_to(out, "{}MessageDeduplicationId={}", entry, deduplication_id(number));
    if (options.max_delay_seconds > 0) fmt::format_to(out, "{}DelaySeconds={}", entry, delay_seconds(number));
    for (std::size_t index = 0; index < options.attributes; ++index) {
      append_attribute(fmt::format("{}MessageAttribute.{}", entry, index + 1), Messages::attribute_name(index),
                       "String", messages.attribute_value(number, index), form);
    }
    messages.append_body(number, form.append(entry).append("MessageBody="));
  }
};

class TopicCalls : public QueryCalls {
 public:
  using QueryCalls::QueryCalls;

  void send(std::span<const std::uint64_t> numbers, Call& call) const override {
    call.action = "PublishBatch";
    call.query = true;
    append_encoded(options.topic_arn, call.body.assign("Action=PublishBatch&Version=2010-03-31&TopicArn="));
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      const std::string entry = open_entry("PublishBatchRequestEntries.member", index, call.body);
      append_attribute(entry + "MessageAttributes.entry.1", "kind", "String", "order", call.body);
      append_attribute(entry + "MessageAttributes.entry.2", "amount", "Number", std::to_string(numbers[index] % 1000),
                       call.body);
      messages.append_body(numbers[index], call.body.append(entry).append("Message="));
    }
  }
};

}  // namespace

std::unique_ptr<Calls> query_calls(const Options& options) {
  return std::make_unique<QueryCalls>(options);
}

std::unique_ptr<Calls> topic_calls(const Options& options) {
  return std::make_unique<TopicCalls>(options);
}

}  // namespace nixie::load
