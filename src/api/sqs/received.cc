#include "api/sqs/received.h"

#include <algorithm>

namespace nixie::api::sqs {
namespace {

bool matches(std::string_view pattern, std::string_view name) {
  if (pattern == "All" || pattern == "*") return true;
  return pattern.ends_with(".*") ? name.starts_with(pattern.substr(0, pattern.size() - 2)) : name == pattern;
}

bool is_chosen(const std::vector<std::string>& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches(pattern, name); });
}

}  // namespace

ShownMessage::ShownMessage(const queue::Snapshot& snapshot, const queue::Message& message, bool fifo,
                           const AttributeChoice& choice)
    : chunk(snapshot.chunk), id(message.id.text()) {
  queue::Content content = queue::Content::decode(message.content);
  body = content.body;
  body_md5 = to_hex(content.body_md5);
  std::erase_if(content.attributes, [&](const auto& attribute) { return !is_chosen(choice.user, attribute.name); });
  if (!content.attributes.empty()) attributes_md5 = aws::md5_of(content.attributes);
  attributes = to_wire(std::move(content.attributes));

  if (choice.system.empty()) return;
  system_attributes = queue::system_attributes_of(snapshot, message, content, fifo, account_id);
  std::erase_if(system_attributes, [&](const auto& attribute) { return !is_chosen(choice.system, attribute.first); });
}

}  // namespace nixie::api::sqs
