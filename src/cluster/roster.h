#pragma once

#include <memory>
#include <span>

#include "cluster/view.h"
#include "store/postgres/database.h"

namespace nixie::cluster {

// One node's dealings with the tables of nodes and shards. Calls block. Not thread-safe.
class Roster {
 public:
  Roster(std::shared_ptr<store::postgres::Database> database, Member self)
      : database_(std::move(database)), self_(std::move(self)) {}

  // Ends the lease of an earlier node with this one's URL, which cannot be running any more.
  [[nodiscard]] Fallible<> join();

  // Renews the lease. Ends the program if the database has lost an earlier renewal.
  [[nodiscard]] Fallible<View> beat(bool leaving, std::span<const std::string> reaches);

  // Takes those of the shards that no member has, and gives the numbers of the ones that it got.
  [[nodiscard]] Fallible<std::vector<std::size_t>> claim(std::span<const std::size_t> shards);
  [[nodiscard]] Fallible<> release(std::span<const std::size_t> shards);

  [[nodiscard]] Fallible<> leave();

 private:
  [[nodiscard]] Fallible<View> read();

  std::shared_ptr<store::postgres::Database> database_;
  Member self_;
  std::uint64_t beats_ = 0;
};

}  // namespace nixie::cluster
