#include "resources/code.h"

#include <map>

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "functions/workers/package.h"

namespace nixie::resources {
namespace {

namespace fs = std::filesystem;

using Files = std::map<std::string, fs::path>;  // by their names in the zip

Fallible<std::string> bytes_of(const fs::path& path) {
  auto file = File::open(path, O_RDONLY);
  NIXIE_TRY(file);
  std::string bytes(fs::file_size(path), '\0');
  for (std::size_t filled = 0; filled < bytes.size();) {
    const auto count = file->read(std::span(bytes).subspan(filled));
    NIXIE_TRY(count);
    if (*count == 0) bytes.resize(filled);
    filled += *count;
  }
  return bytes;
}

Fallible<Files> files_at(const fs::path& path) {
  Files files;
  std::size_t entries = 0;
  std::uintmax_t bytes = 0;
  const auto add = [&](const fs::directory_entry& entry, const fs::path& name) -> Fallible<> {
    if (entry.is_regular_file()) {
      bytes += entry.file_size();
      files.emplace(name, entry);
    }
    if (++entries <= functions::max_zip_entries && bytes <= functions::max_unzipped_bytes) return {};
    return failure("{} holds over {} files or {} MiB", path.string(), functions::max_zip_entries,
                   functions::max_unzipped_bytes >> 20);
  };
  if (fs::is_directory(path)) {
    for (const auto& entry : fs::recursive_directory_iterator(path, fs::directory_options::follow_directory_symlink))
      NIXIE_TRY(add(entry, entry.path().lexically_relative(path)));
  } else {
    NIXIE_TRY(add(fs::directory_entry(path), path.filename()));
  }
  if (files.empty()) return failure("there is no file at {}", path.string());
  return files;
}

Fallible<std::string> zip_files(const Files& files) {
  std::string zip;
  const auto append = [](archive*, void* out, const void* bytes, std::size_t count) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), count);
    return static_cast<la_ssize_t>(count);
  };
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_write_set_format_zip(writer.get());
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  archive_write_open(writer.get(), &zip, nullptr, append, nullptr);
  for (const auto& [name, path] : files) {
    const auto bytes = bytes_of(path);
    NIXIE_TRY(bytes);
    archive_entry_copy_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0755);
    archive_entry_set_size(entry.get(), std::ssize(*bytes));
    if (archive_write_header(writer.get(), entry.get()) < ARCHIVE_WARN ||
        archive_write_data(writer.get(), bytes->data(), bytes->size()) < 0) {
      return failure("cannot put {} in a zip", path.string());
    }
  }
  if (archive_write_close(writer.get()) != ARCHIVE_OK) return failure("cannot finish the zip");
  return zip;
}

}  // namespace

Fallible<std::string> zip_of(const fs::path& path) {
  try {
    const auto files = files_at(path);
    NIXIE_TRY(files);
    const bool zipped = !fs::is_directory(path) && equal_ignoring_case(path.extension().string(), ".zip");
    return zipped ? bytes_of(path) : zip_files(*files);
  } catch (const fs::filesystem_error& error) {
    return failure("cannot read {}: {}", path.string(), error.code().message());
  }
}

}  // namespace nixie::resources
