#include "redrive/sinks/drain_file.h"

#include <array>

#include <fcntl.h>

#include "redrive/sources/dump_reader.h"
#include "triage/json_text.h"

namespace nixie::redrive {
namespace {

// A record that a crash cut short was not synced, so its message is still in the queue.
Fallible<> mend_last_line(File& file) {
  std::uint64_t size = 0;
  std::string last;
  for (std::array<char, 65536> block{}; last.size() <= DumpReader::max_record_bytes;) {
    auto added = file.read(block);
    NIXIE_TRY(added);
    if (*added == 0) break;
    size += *added;
    const std::string_view text(block.data(), *added);
    if (text.contains('\n')) last.clear();
    last += text.substr(text.rfind('\n') + 1);
  }
  if (last.empty()) return {};
  constexpr std::string_view start = R"({"MessageId":)";
  const bool ours = last.starts_with(start) || start.starts_with(last);
  const bool torn =
      ours && last.size() <= DumpReader::max_record_bytes && triage::json_value_size(last) == std::string::npos;
  return torn ? file.truncate(size - last.size()) : file.write("\n");
}

}  // namespace

Fallible<DrainFile> DrainFile::create(const std::string& path) {
  auto file = File::open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND);
  NIXIE_TRY(file);
  NIXIE_TRY(file->sync_folder());
  return DrainFile(std::move(*file));
}

Fallible<DrainFile> DrainFile::resume(const std::string& path, History& history,
                                      const std::function<Fallible<>(const client::Message&)>& on_saved) {
  history.delivered = IdSet();
  if (!file_exists(path)) return create(path);
  auto file = File::open(path, O_RDWR | O_APPEND);
  NIXIE_TRY(file);
  NIXIE_TRY(mend_last_line(*file));
  NIXIE_TRY(file->sync());
  NIXIE_TRY(file->sync_folder());
  auto reader = DumpReader::open(path);
  NIXIE_TRY(reader);
  while (true) {
    auto letter = (*reader)->next();
    NIXIE_TRY(letter);
    if (!*letter) return DrainFile(std::move(*file));
    history.delivered.insert((*letter)->message.id);
    NIXIE_TRY(on_saved((*letter)->message));
  }
}

Fallible<> DrainFile::append(std::string_view records) {
  NIXIE_TRY(file_.write(records));
  return file_.sync();
}

}  // namespace nixie::redrive
