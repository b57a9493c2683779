#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace nixie::redrive {

// A set of ids in about 30 bytes each. It keeps 128 bits of hash, so a false match does not happen in practice.
class IdSet {
 public:
  IdSet() : IdSet(SIZE_MAX) {}

  // Holds at least the last `capacity` ids, and at most twice as many.
  explicit IdSet(std::size_t capacity);
  IdSet(IdSet&&) noexcept;
  IdSet& operator=(IdSet&&) noexcept;
  ~IdSet();

  void insert(std::string_view id);
  [[nodiscard]] bool contains(std::string_view id) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nixie::redrive
