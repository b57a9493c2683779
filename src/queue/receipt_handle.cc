#include "queue/receipt_handle.h"

#include <utility>

#include "base/bytes.h"
#include "base/digest.h"
#include "base/encoding.h"

namespace nixie::queue {
namespace {

constexpr char version = 1;
constexpr std::size_t checked_bytes = 25;
constexpr std::size_t text_bytes = 44;

std::uint64_t check_of(std::string_view bytes, const QueueName& name) {
  return hash64(bytes.substr(0, checked_bytes), hash64(name.arn()));
}

}  // namespace

std::string ReceiptHandle::text(const QueueName& name) const {
  std::string bytes(1, version);
  bytes.reserve(text_bytes);
  ByteWriter out(bytes);
  out.fixed(std::to_underlying(queue)).fixed(sequence).fixed(receive_count);
  out.fixed(check_of(bytes, name));
  return to_base64(bytes);
}

std::optional<ReceiptHandle> ReceiptHandle::parse(std::string_view text, const QueueName& name) {
  const auto bytes = text.size() == text_bytes ? from_base64(text) : std::nullopt;
  if (!bytes || bytes->size() != checked_bytes + 8) return std::nullopt;
  ByteReader in(*bytes);
  if (in.raw(1).front() != version) return std::nullopt;
  const ReceiptHandle handle{QueueId{in.fixed()}, in.fixed(), static_cast<std::uint32_t>(in.fixed())};
  if (in.fixed() != check_of(*bytes, name)) return std::nullopt;
  return handle;
}

}  // namespace nixie::queue
