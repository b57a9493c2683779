#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "client/message.h"
#include "redrive/journal.h"

namespace nixie::redrive {

// The synced copy that must exist before a drained message is deleted: one record a line.
class DrainFile {
 public:
  // Fails if the file exists.
  [[nodiscard]] static Fallible<DrainFile> create(const std::string& path);

  // Goes on with the file of an unfinished drain. The file, not the journal, says what has been saved: `history`
  // learns that from it, and `on_saved` is given each message.
  [[nodiscard]] static Fallible<DrainFile> resume(const std::string& path, History& history,
                                                  const std::function<Fallible<>(const client::Message&)>& on_saved);

  [[nodiscard]] Fallible<> append(std::string_view records);

 private:
  explicit DrainFile(File file) : file_(std::move(file)) {}

  File file_;
};

}  // namespace nixie::redrive
