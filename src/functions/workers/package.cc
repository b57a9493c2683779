#include "functions/workers/package.h"

#include <array>
#include <clocale>
#include <fstream>
#include <map>
#include <memory>
#include <vector>

#include <archive.h>
#include <archive_entry.h>

#include "aws/error.h"
#include "base/text.h"

namespace nixie::functions {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_entry_path_bytes = 1024;
constexpr std::size_t max_entry_name_bytes = 255;

// libarchive drops a name that the thread's locale cannot hold.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  ~Utf8Locale() { uselocale(before_); }

 private:
  locale_t before_;
};

// libarchive's own extraction is of no use here: it changes the umask and the working folder of the whole process.
class Unzipper {
 public:
  // With no folder it only checks.
  explicit Unzipper(const fs::path* folder) : folder_(folder) {}

  Fallible<> read(std::string_view zip) {
    const Utf8Locale locale;
    archive_read_support_format_zip_seekable(archive_.get());
    if (archive_read_open_memory(archive_.get(), zip.data(), zip.size()) != ARCHIVE_OK) return damaged();
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF;) {
      if (status < ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr) return damaged();
      NIXIE_TRY(read_entry(entry));
    }
    if (kinds_.empty()) return failure("Uploaded file must be a non-empty zip");
    return {};
  }

 private:
  enum class Kind { folder, file, link };

  std::unexpected<Failure> damaged() const {
    const char* reason = archive_error_string(archive_.get());
    return failure("Could not unzip uploaded file. Please check your file, then try to upload again. ({})",
                   aws::excerpt(reason != nullptr ? reason : "unknown format"));
  }

  // A path has one kind and a link has nothing under it, so nothing is ever written through a link.
  Fallible<> claim(const std::string& path, Kind kind) {
    const auto [found, added] = kinds_.emplace(path, kind);
    if (found->second != kind || (!added && kind == Kind::link)) {
      return failure("The zip has more than one thing at {}, or has entries under a link.", aws::excerpt(path));
    }
    if (++entries_ > max_zip_entries) return failure("The zip has more than {} files and folders.", max_zip_entries);
    if (added && kind == Kind::folder && folder_ != nullptr) fs::create_directory(*folder_ / path);
    return {};
  }

  // The entry's path without "." and doubled slashes, once the folders above it are there.
  Fallible<std::string> place(std::string_view name) {
    if (name.size() > max_entry_path_bytes) return failure("The zip entry {} is too long.", aws::excerpt(name));
    std::string path;
    for (const std::string_view part : split(name, '/')) {
      if (part == "..") return failure("The zip entry {} leads outside the function's folder.", aws::excerpt(name));
      if (part.size() > max_entry_name_bytes) return failure("The zip entry {} is too long.", aws::excerpt(name));
      if (part.empty() || part == ".") continue;
      const auto known = kinds_.find(path);
      if (!path.empty() && (known == kinds_.end() || known->second != Kind::folder))
        NIXIE_TRY(claim(path, Kind::folder));
      path.append(path.empty() ? "" : "/").append(part);
    }
    return path;
  }

  Fallible<> read_entry(archive_entry* entry) {
    const auto path = place(archive_entry_pathname(entry));
    NIXIE_TRY(path);
    const char* link = archive_entry_symlink(entry);
    const bool is_folder = archive_entry_filetype(entry) == AE_IFDIR || path->empty();
    NIXIE_TRY(claim(*path, is_folder ? Kind::folder : link != nullptr ? Kind::link : Kind::file));
    if (is_folder) return {};
    if (link == nullptr) return read_file(*path);
    if (*link == '\0' || std::string_view(link).size() > max_entry_path_bytes) return damaged();
    if (folder_ != nullptr) fs::create_symlink(link, *folder_ / *path);
    return {};
  }

  // The sizes that a zip declares may be false, so this counts what comes out.
  Fallible<> read_file(const std::string& path) {
    std::ofstream file;
    if (folder_ != nullptr) file.open(*folder_ / path, std::ios::binary);
    for (la_ssize_t size = 0; (size = archive_read_data(archive_.get(), buffer_.data(), buffer_.size())) != 0;) {
      if (size < 0) return damaged();
      bytes_ += size;
      if (bytes_ > max_unzipped_bytes)
        return failure("Unzipped size must be smaller than {} bytes", max_unzipped_bytes);
      if (folder_ != nullptr) file.write(buffer_.data(), size);
    }
    if (folder_ == nullptr) return {};
    file.close();
    if (!file) return failure("cannot write {}", (*folder_ / path).string());
    fs::permissions(*folder_ / path, fs::perms::owner_all);
    return {};
  }

  const fs::path* folder_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::map<std::string, Kind> kinds_;
  std::size_t entries_ = 0;
  std::size_t bytes_ = 0;
  std::vector<char> buffer_ = std::vector<char>(64 << 10);
};

}  // namespace

Fallible<> check_package(std::string_view zip) {
  return Unzipper(nullptr).read(zip);
}

Fallible<> unpack_package(std::string_view zip, const std::filesystem::path& folder) {
  try {
    fs::create_directories(folder);
    return Unzipper(&folder).read(zip);
  } catch (const fs::filesystem_error& error) {
    return failure("{}", error.what());
  }
}

}  // namespace nixie::functions
