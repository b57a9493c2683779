#pragma once

#include <cstddef>
#include <utility>

#include "aws/document.h"

namespace nixie::api {

// A request's share of the memory for what bodies expand into when they are inflated or parsed. That can be a thousand
// times what was sent, and a long poll holds it for as long as it waits. Thread-safe.
class Expansion {
 public:
  // A small one is never refused.
  [[nodiscard]] static aws::Result<Expansion> of(std::size_t bytes);
  [[nodiscard]] static aws::Result<Expansion> of(const aws::Node& document);

  Expansion(Expansion&& other) noexcept : bytes_(std::exchange(other.bytes_, 0)) {}
  ~Expansion();

 private:
  explicit Expansion(std::size_t bytes) : bytes_(bytes) {}

  std::size_t bytes_;
};

}  // namespace nixie::api
