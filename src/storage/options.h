#pragma once

#include <string>

namespace nixie::storage {

// Which store to use. A path is empty where none was given.
struct Options {
  std::string data;
  std::string database;  // a URL
  std::string encryption_key_file;
  bool ephemeral = false;

  // A data folder is the store when no other is chosen.
  [[nodiscard]] bool in_folder() const { return database.empty() && !ephemeral; }
};

}  // namespace nixie::storage
