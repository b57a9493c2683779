#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

namespace nixie {

// An open file whose failures name it.
class File {
 public:
  // `flags` are open(2)'s. A new file is private to its owner, because messages hold users' data.
  [[nodiscard]] static Fallible<File> open(const std::string& path, int flags);

  // A file with no name, which vanishes when it is closed.
  [[nodiscard]] static Fallible<File> temporary();

  [[nodiscard]] static File standard_input();
  [[nodiscard]] static File standard_output();

  // Takes the descriptor over.
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // Zero at the end.
  [[nodiscard]] Fallible<std::size_t> read(std::span<char> into);
  [[nodiscard]] Fallible<> write(std::string_view bytes);
  [[nodiscard]] Fallible<> seek(std::uint64_t offset);
  [[nodiscard]] Fallible<> truncate(std::uint64_t size);
  [[nodiscard]] Fallible<> sync();

  // Makes the file's name durable too.
  [[nodiscard]] Fallible<> sync_folder() const;

  [[nodiscard]] bool is_regular() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  [[nodiscard]] Fallible<> check(bool succeeded, std::string_view verb) const;

  int descriptor_;
  std::string name_;
};

// A settings file of at most 16 MiB, as UTF-8 without a byte-order mark, and with LF or CRLF line ends.
[[nodiscard]] Fallible<std::string> read_text_file(const std::string& path);

// A copy of `file` that can be read again from the start, as UTF-8 without a byte-order mark. UTF-16 needs its mark.
[[nodiscard]] Fallible<File> as_utf8(File file);

[[nodiscard]] bool file_exists(const std::string& path);
[[nodiscard]] std::string absolute_path(const std::string& path);

// Creates the folders on the way to `path`.
[[nodiscard]] Fallible<> create_parents(const std::string& path);

}  // namespace nixie
