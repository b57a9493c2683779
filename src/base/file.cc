#include "base/file.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

namespace nixie {
namespace {

constexpr std::size_t block_bytes = 256 << 10;
constexpr std::size_t max_settings_bytes = 16 << 20;
constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

// Appends a block to `text`. False at the end.
Fallible<bool> read_more(File& file, std::string& text) {
  const std::size_t size = text.size();
  text.resize(size + block_bytes);
  const auto added = file.read(std::span(text).subspan(size));
  if (!added) return std::unexpected(added.error());
  text.resize(size + *added);
  return *added > 0;
}

// Takes the whole characters out of `utf16`.
std::string convert(iconv_t converter, std::string& utf16) {
  std::string utf8(utf16.size() * 2, '\0');
  char* in = utf16.data();
  char* out = utf8.data();
  std::size_t in_left = utf16.size();
  std::size_t out_left = utf8.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  utf16.erase(0, utf16.size() - in_left);
  utf8.resize(utf8.size() - out_left);
  return utf8;
}

}  // namespace

Fallible<File> File::open(const std::string& path, int flags) {
  File file(-1, path);
  file.descriptor_ = ::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  NIXIE_TRY(file.check(file.descriptor_ >= 0, (flags & O_CREAT) != 0 ? "create" : "open"));
  return file;
}

Fallible<File> File::temporary() {
  const char* folder = std::getenv("TMPDIR");
  File file(-1, fmt::format("{}/nixie-XXXXXX", folder != nullptr && *folder != '\0' ? folder : "/tmp"));
  file.descriptor_ = mkostemp(file.name_.data(), O_CLOEXEC);
  NIXIE_TRY(file.check(file.descriptor_ >= 0 && unlink(file.name_.c_str()) == 0, "create"));
  return file;
}

File File::standard_input() {
  return {STDIN_FILENO, "standard input"};
}

File File::standard_output() {
  return {STDOUT_FILENO, "standard output"};
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ > STDERR_FILENO) close(descriptor_);
}

Fallible<> File::check(bool succeeded, std::string_view verb) const {
  if (succeeded) return {};
  return failure("cannot {} {}: {}", verb, name_, std::strerror(errno));
}

Fallible<std::size_t> File::read(std::span<char> into) {
  const ssize_t size = ::read(descriptor_, into.data(), into.size());
  NIXIE_TRY(check(size >= 0, "read"));
  return size;
}

Fallible<> File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = ::write(descriptor_, bytes.data(), bytes.size());
    NIXIE_TRY(check(size >= 0, "write to"));
    bytes.remove_prefix(size);
  }
  return {};
}

Fallible<> File::seek(std::uint64_t offset) {
  return check(lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) >= 0, "seek in");
}

Fallible<> File::truncate(std::uint64_t size) {
  return check(ftruncate(descriptor_, static_cast<off_t>(size)) == 0, "truncate");
}

Fallible<> File::sync() {
  return check(fsync(descriptor_) == 0, "sync");
}

Fallible<> File::sync_folder() const {
  auto folder = open(std::filesystem::path(absolute_path(name_)).parent_path(), O_RDONLY);
  NIXIE_TRY(folder);
  return folder->sync();
}

bool File::is_regular() const {
  struct stat status{};
  return fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
}

Fallible<File> as_utf8(File file) {
  std::string pending;
  Fallible<bool> more = true;
  while (more && *more && pending.size() < utf8_mark.size()) more = read_more(file, pending);
  NIXIE_TRY(more);
  const bool utf16 = pending.starts_with("\xff\xfe") || pending.starts_with("\xfe\xff");
  if (pending.starts_with(utf8_mark)) {
    pending.erase(0, utf8_mark.size());
  } else if (!utf16 && file.is_regular() && file.descriptor() != STDIN_FILENO) {
    NIXIE_TRY(file.seek(0));
    return file;
  }

  auto copy = File::temporary();
  NIXIE_TRY(copy);
  const std::unique_ptr<void, decltype(&iconv_close)> converter(utf16 ? iconv_open("UTF-8", "UTF-16") : nullptr,
                                                                iconv_close);
  do {
    NIXIE_TRY(copy->write(utf16 ? convert(converter.get(), pending) : std::exchange(pending, {})));
    if (pending.size() > 3) break;
    NIXIE_TRY(more = read_more(file, pending));
  } while (*more);
  if (!pending.empty()) return failure("{} starts as UTF-16 but is damaged", file.name());
  NIXIE_TRY(copy->seek(0));
  return copy;
}

Fallible<std::string> read_text_file(const std::string& path) {
  auto file = File::open(path, O_RDONLY);
  NIXIE_TRY(file);
  if (file->is_regular()) NIXIE_TRY(file = as_utf8(std::move(*file)));
  std::string text;
  for (Fallible<bool> more = true; *more;) {
    NIXIE_TRY(more = read_more(*file, text));
    if (text.size() > max_settings_bytes) return failure("{} is larger than 16 MiB", path);
  }
  if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');
  return text;
}

bool file_exists(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

std::string absolute_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).lexically_normal();
}

Fallible<> create_parents(const std::string& path) {
  const std::filesystem::path parent = std::filesystem::path(path).parent_path();
  std::error_code error;
  if (!parent.empty()) std::filesystem::create_directories(parent, error);
  if (error) return failure("cannot create the folder {}: {}", parent.string(), error.message());
  return {};
}

}  // namespace nixie
