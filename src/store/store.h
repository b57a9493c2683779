#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/changes.h"
#include "base/result.h"

namespace nixie::store {

using ShardId = std::uint16_t;
enum class Epoch : std::uint64_t {};

// Holds what is true of the store as a whole.
inline constexpr ShardId own_shard = 0xffff;

// Ordered bytes in a separate space for each shard. Calls block, and are thread-safe.
// conformance_test.cc is the contract in full.
class Store {
 public:
  virtual ~Store() = default;

  // Starts a new epoch. Once it returns, no commit of an earlier one can take effect, and reads see all that did.
  [[nodiscard]] virtual Fallible<Epoch> acquire(ShardId shard) = 0;

  // Applies all of `changes` or none, and succeeds only once they would survive a power cut. Fails, even for no
  // changes, if `epoch` is not the latest. After any other failure it is unknown whether they were applied.
  [[nodiscard]] virtual Fallible<> commit(ShardId shard, Epoch epoch, const Changes& changes) = 0;

  // A value for each key; null where there is none.
  [[nodiscard]] virtual Fallible<std::vector<Bytes>> get(ShardId shard, std::span<const Key> keys) = 0;

  // The first `most` records of a range, in order.
  [[nodiscard]] virtual Fallible<std::vector<Record>> scan(ShardId shard, const KeyRange& range, std::size_t most) = 0;

  // Every record of every shard, as they all were at one moment, until `visit` fails. Commits go on meanwhile.
  using Visit = std::function<Fallible<>(ShardId shard, const Key& key, std::string_view value)>;
  [[nodiscard]] virtual Fallible<> export_all(const Visit& visit) = 0;

  // Whether the room that is left should be kept for receives and deletes. Does not block.
  [[nodiscard]] virtual bool nearly_full() = 0;
};

}  // namespace nixie::store
