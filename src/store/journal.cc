#include "store/journal.h"

#include <algorithm>
#include <filesystem>

#include "base/bytes.h"
#include "base/digest.h"

namespace nixie::store {
namespace {

using rocksdb::Status;

// Each entry starts a block, so no write touches a block that has been acknowledged.
constexpr std::uint64_t block_bytes = 4096;
constexpr std::uint64_t header_bytes = 32;

// A file grows by this many zeros more than it needs, so that the next entries find their blocks in place.
constexpr std::uint64_t growth_bytes = 256 << 10;

// Whole blocks are written, which the kernel need not read first, from a buffer that stays in the cache.
constexpr std::uint64_t piece_bytes = 128 << 10;

std::uint64_t whole_blocks(std::uint64_t bytes) {
  return (bytes + block_bytes - 1) / block_bytes * block_bytes;
}

Status read_at(const rocksdb::RandomRWFile& file, std::uint64_t offset, std::string& bytes) {
  rocksdb::Slice read;
  Status status = file.Read(offset, bytes.size(), &read, bytes.data());
  bytes.resize(read.size());
  return status;
}

}  // namespace

Journal::Journal(rocksdb::Env& env, const std::string& folder, std::uint64_t file_bytes)
    : env_(env), file_bytes_(file_bytes), files_{File{folder + "/journal-a"}, File{folder + "/journal-b"}} {}

Status Journal::create() {
  for (const File& file : files_) {
    if (Status made = rocksdb::WriteStringToFile(&env_, "", file.path, true); !made.ok()) return made;
  }
  return {};
}

Status Journal::open(Bookmark first, const Visit& visit) {
  next_ = first;
  current_ = offset_ = 0;
  std::map<std::uint64_t, Found> found;
  for (File& file : files_) {
    Status status = env_.NewRandomRWFile(file.path, &file.blocks, {});
    if (status.ok()) status = env_.GetFileSize(file.path, &file.size);
    if (status.ok()) status = find_entries(file, found);
    if (!status.ok()) return status;
  }
  for (const auto& [number, place] : found) {
    rocksdb::RandomRWFile& blocks = *place.file->blocks;
    std::string entry(std::min(place.size, place.file->size), '\0');
    if (Status read = read_at(blocks, place.offset, entry); !read.ok()) return read;
    const bool whole = hash64(entry, number) == place.checksum;
    const bool last = number == found.rbegin()->first;
    if (number != next_.number++ || (!whole && !last)) {
      return Status::Corruption("an entry before the last is damaged or missing", place.file->path);
    }
    if (!whole) break;
    // The last may be only in the kernel's cache, which a failed sync leaves marked as written.
    Status status = last ? blocks.Write(place.offset, entry) : Status();
    if (status.ok() && last) status = blocks.Sync();
    if (status.ok()) status = visit(std::move(entry));
    if (!status.ok()) return status;
  }
  return {};
}

// Looks at every block, because the size in a damaged header could lead past the entries that show it to be damaged.
Status Journal::find_entries(const File& file, std::map<std::uint64_t, Found>& found) const {
  std::string bytes(header_bytes, '\0');
  for (std::uint64_t offset = 0; offset + header_bytes <= file.size; offset += block_bytes) {
    if (Status read = read_at(*file.blocks, offset, bytes); !read.ok()) return read;
    ByteReader header(bytes);
    const std::uint64_t number = header.fixed();
    if (header.fixed() != hash64(number, next_.salt) || number < next_.number) continue;
    found[number] = {&file, offset + header_bytes, header.fixed(), header.fixed()};
  }
  return {};
}

Status Journal::append(std::string_view entry) {
  File& file = files_.at(current_);
  const std::uint64_t used = whole_blocks(header_bytes + entry.size());
  const std::uint64_t written = offset_ + used <= file.size ? used : used + growth_bytes;
  const std::uint64_t number = next_.number++;
  piece_.clear();
  ByteWriter(piece_).fixed(number).fixed(hash64(number, next_.salt)).fixed(entry.size()).fixed(hash64(entry, number));
  for (std::uint64_t done = 0; done < written; done += piece_bytes) {
    const std::string_view part = entry.substr(0, piece_bytes - piece_.size());
    entry.remove_prefix(part.size());
    piece_.append(part).resize(std::min(piece_bytes, written - done));
    if (Status status = file.blocks->Write(offset_ + done, piece_); !status.ok()) return status;
    piece_.clear();
  }
  file.size = std::max(file.size, offset_ + written);
  offset_ += used;
  return file.blocks->Sync();
}

Status Journal::switch_file() {
  current_ = 1 - current_;
  offset_ = 0;
  // One very large entry does not keep its room for good.
  File& file = files_.at(current_);
  if (file.size <= 2 * file_bytes_) return {};
  file.size = file_bytes_;
  std::error_code error;
  std::filesystem::resize_file(file.path, file.size, error);
  return error ? Status::IOError(file.path, error.message()) : Status();
}

}  // namespace nixie::store
