#include "queue/message.h"

#include <array>
#include <utility>

#include "base/digest.h"

namespace nixie::queue {

std::string Content::encode() const {
  std::string bytes;
  bytes.reserve(group_id.size() + deduplication_id.size() + trace_header.size() + aws::size_of(attributes) +
                4 * attributes.size() + body.size() + 32);
  ByteWriter out(bytes);
  out.text(group_id).text(deduplication_id).text(trace_header).raw(body_md5).number(attributes.size());
  for (const auto& attribute : attributes) out.text(attribute.name).text(attribute.type).text(attribute.value);
  out.text(body);
  return bytes;
}

std::string Content::encode_with_digest() const {
  const Digest<16> digest = md5(body);
  Content whole = *this;
  whole.body_md5 = digest.view();
  return whole.encode();
}

Content Content::decode(std::string_view bytes) {
  ByteReader in(bytes);
  Content content{
      .group_id = in.text(), .deduplication_id = in.text(), .trace_header = in.text(), .body_md5 = in.raw(16)};
  const std::uint64_t count = in.number();
  content.attributes.reserve(std::min<std::uint64_t>(count, aws::max_message_attributes));
  while (content.attributes.size() < count) {
    content.attributes.push_back({std::string(in.text()), std::string(in.text()), std::string(in.text())});
  }
  content.body = in.text();
  return content;
}

std::string_view Content::group_id_of(std::string_view bytes) {
  return ByteReader(bytes).text();
}

std::size_t Content::size_of(std::string_view bytes) {
  const Content content = decode(bytes);
  return content.body.size() + aws::size_of(content.attributes);
}

void write_attempts(ByteWriter& out, const std::vector<Attempt>& attempts) {
  out.number(attempts.size());
  for (const auto& attempt : attempts) out.time(attempt.received_at).text(attempt.error);
}

std::vector<Attempt> read_attempts(ByteReader& in) {
  std::vector<Attempt> attempts;
  for (auto count = in.number(); count > 0; --count) attempts.push_back({in.time(), std::string(in.text())});
  return attempts;
}

std::string_view name_of(DeathReason reason) {
  constexpr std::array<std::string_view, 6> names{"max-receives", "rejected",      "expired",
                                                  "overflow",     "undeliverable", "function-error"};
  return names.at(std::to_underlying(reason));
}

void Message::write(ByteWriter& out) const {
  out.fixed(id.high).fixed(id.low).number(redrives).number(replays).flag(death.has_value());
  if (death) {
    out.number(std::to_underlying(death->reason)).text(death->source_arn).time(death->died_at);
    write_attempts(out, death->attempts);
    out.number(death->overflows);
  }
  out.text(content);
}

Message Message::read(ByteReader& in) {
  Message message{.id = {in.fixed(), in.fixed()},
                  .redrives = static_cast<std::uint32_t>(in.number()),
                  .replays = static_cast<std::uint32_t>(in.number())};
  if (in.flag()) {
    message.death = Death{in.choice(DeathReason::function_error), in.text(), in.time(), read_attempts(in),
                          static_cast<std::uint32_t>(in.number())};
  }
  message.content = in.text();
  return message;
}

Message Snapshot::message() const {
  ByteReader in(*chunk);
  in.raw(offset);
  return Message::read(in);
}

}  // namespace nixie::queue
