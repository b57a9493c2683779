#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/digest.h"
#include "storage/options.h"
#include "store/label.h"
#include "store/postgres/database.h"
#include "store/store.h"

namespace nixie::storage {

// The store that the options name.
class Storage {
 public:
  [[nodiscard]] static Fallible<std::string> folder_of(const Options& options);

  // Looks at nothing in it.
  [[nodiscard]] static Fallible<Storage> open(const Options& options);

  // Labels a new store, checks the key of an old one, and from then on encrypts.
  [[nodiscard]] Fallible<> unlock();

  // Erases what an unfinished restore left, and refuses a store that holds anything else.
  [[nodiscard]] Fallible<> begin_restore();
  [[nodiscard]] Fallible<> end_restore();

  [[nodiscard]] store::Store& records() const { return encrypted_ ? *encrypted_ : *stored_; }
  [[nodiscard]] store::Store& as_stored() const { return *stored_; }
  [[nodiscard]] std::size_t shard_count() const { return label_.shards; }
  [[nodiscard]] const std::string& folder() const { return folder_; }  // empty if there is none
  [[nodiscard]] const std::string& place() const { return place_; }    // where the data is, for a person

  // Null for an embedded store.
  [[nodiscard]] const std::shared_ptr<store::postgres::Database>& database() const { return database_; }
  [[nodiscard]] const std::string& node_id() const { return node_id_; }

 private:
  [[nodiscard]] Fallible<> relabel(bool restoring);

  std::string folder_;
  std::string place_;
  std::shared_ptr<store::postgres::Database> database_;
  std::string node_id_ = fmt::format("{:016x}", random64());
  std::optional<store::Cipher> cipher_;
  store::Label label_;
  std::unique_ptr<store::Store> stored_;
  std::unique_ptr<store::Store> encrypted_;
};

// Empty for no path.
[[nodiscard]] Fallible<std::optional<store::Cipher>> read_cipher(const std::string& path);

}  // namespace nixie::storage
