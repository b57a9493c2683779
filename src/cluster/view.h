#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "base/time.h"

namespace nixie::cluster {

inline constexpr std::size_t shard_count = 16;
inline constexpr std::chrono::milliseconds beat_interval{250};
inline constexpr std::chrono::seconds lease_span{4};

// A node whose lease has not run out. Times are the database's.
struct Member {
  std::string id;  // random, and new at each start
  std::string url;
  std::string version;
  Timestamp joined_at;
  Timestamp expires_at;
  bool leaving = false;
  std::vector<std::string> reaches;  // the nodes that it has a channel to
};

// The cluster at one moment.
struct View {
  Timestamp now;
  std::vector<Member> members;      // oldest first
  std::vector<std::string> owners;  // for each shard, a member's id or empty

  [[nodiscard]] const Member* find(std::string_view id) const {
    const auto found = std::ranges::find(members, id, &Member::id);
    return found == members.end() ? nullptr : &*found;
  }
};

}  // namespace nixie::cluster
