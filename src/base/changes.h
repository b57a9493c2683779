#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.h"

namespace nixie {

// Records of the two families have separate key spaces, so that a store can tune for each.
enum class Family : std::uint8_t {
  state,  // small and overwritten
  bulk,   // large, written once
};

struct Key {
  Family family = Family::state;
  std::string bytes;

  auto operator<=>(const Key&) const = default;
};

// From `first` up to but not including `limit`, in bytewise order.
struct KeyRange {
  Family family = Family::state;
  std::string first;
  std::string limit;
};

struct Record {
  std::string key;
  Bytes value;
};

// Changes to stored records, applied in order and all at once.
class Changes {
 public:
  enum class Kind : std::uint8_t { put, erase, erase_range };

  struct Change {
    Kind kind;
    Key key;
    Bytes value;        // for put
    std::string limit;  // for erase_range
  };

  void put(Key key, Bytes value) {
    bytes_ += value->size();
    changes_.push_back({Kind::put, std::move(key), std::move(value), {}});
  }
  void put(Key key, std::string value) { put(std::move(key), share(std::move(value))); }
  void erase(Key key) { changes_.push_back({Kind::erase, std::move(key), {}, {}}); }
  void erase(KeyRange range) {
    changes_.push_back({Kind::erase_range, {range.family, std::move(range.first)}, {}, std::move(range.limit)});
  }

  [[nodiscard]] bool empty() const { return changes_.empty(); }
  [[nodiscard]] std::size_t value_bytes() const { return bytes_; }
  [[nodiscard]] auto begin() const { return changes_.begin(); }
  [[nodiscard]] auto end() const { return changes_.end(); }

 private:
  std::vector<Change> changes_;
  std::size_t bytes_ = 0;
};

}  // namespace nixie
