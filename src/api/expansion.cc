#include "api/expansion.h"

#include <atomic>

namespace nixie::api {
namespace {

constexpr std::size_t small_expansion_bytes = 128 << 10;
constexpr std::size_t most_expanded_bytes = 256 << 20;

std::atomic<std::size_t> expanded_bytes = 0;

std::size_t bytes_under(const aws::Node& node) {
  std::size_t bytes = node.children.capacity() * sizeof(aws::Node);
  for (const aws::Node& child : node.children) bytes += bytes_under(child);
  return bytes;
}

}  // namespace

aws::Result<Expansion> Expansion::of(std::size_t bytes) {
  if (bytes <= small_expansion_bytes) return Expansion(0);
  Expansion share(bytes);
  const std::size_t total = expanded_bytes += bytes;
  if (total <= most_expanded_bytes) return share;
  return aws::error(aws::Code::service_unavailable,
                    "The server is holding too many requests that are compressed or have many values. Try again.");
}

aws::Result<Expansion> Expansion::of(const aws::Node& document) {
  // The request's struct is about as large again.
  return of(2 * bytes_under(document));
}

Expansion::~Expansion() {
  if (bytes_ > 0) expanded_bytes -= bytes_;
}

}  // namespace nixie::api
