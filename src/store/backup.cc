#include "store/backup.h"

#include "base/digest.h"

namespace nixie::store {
namespace {

constexpr std::string_view backup_magic = "nixie backup 1\n";
constexpr std::size_t usual_frame_bytes = 1 << 20;
constexpr std::size_t most_frame_bytes = 256 << 20;

enum class Frame : std::uint8_t { records, end, failure };

// Each frame's check is seeded with that of the one before, so that none can go missing.
class FrameWriter {
 public:
  explicit FrameWriter(const ByteSink& sink) : sink_(sink) {}

  Fallible<> write(Frame kind, std::string_view content) {
    std::string head;
    check_ = hash64(content, check_ + std::to_underlying(kind));
    ByteWriter(head).number(std::to_underlying(kind)).fixed(content.size()).fixed(check_);
    NIXIE_TRY(sink_(head));
    return sink_(content);
  }

 private:
  const ByteSink& sink_;
  std::uint64_t check_ = 0;
};

Fallible<std::string> read_exactly(File& file, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::span<char> rest = bytes; !rest.empty();) {
    auto added = file.read(rest);
    NIXIE_TRY(added);
    if (*added == 0) return failure("{} is cut short, so it is not a whole backup", file.name());
    rest = rest.subspan(*added);
  }
  return bytes;
}

Fallible<std::uint64_t> read_frames(File& file, const Store::Visit& visit) {
  std::uint64_t count = 0;
  for (std::uint64_t check = 0;;) {
    auto head = read_exactly(file, 17);
    NIXIE_TRY(head);
    ByteReader fields(*head);
    const Frame kind = fields.choice(Frame::failure);
    const std::uint64_t size = fields.fixed();
    if (size > most_frame_bytes) throw DamagedRecord("a frame is too long");
    auto content = read_exactly(file, size);
    NIXIE_TRY(content);
    check = hash64(*content, check + std::to_underlying(kind));
    if (check != fields.fixed()) throw DamagedRecord("a frame fails its check");
    if (kind == Frame::failure) return failure("the backup broke off: {}", *content);
    if (kind == Frame::end) return count;
    for (ByteReader in(*content); !in.done(); ++count) {
      const auto shard = static_cast<ShardId>(in.number());
      const Key key{in.choice(Family::bulk), std::string(in.text())};
      NIXIE_TRY(visit(shard, key, in.text()));
    }
  }
}

}  // namespace

Fallible<> write_backup(Store& store, const ByteSink& sink) {
  NIXIE_TRY(sink(backup_magic));
  FrameWriter frames(sink);
  std::string records;
  auto exported = store.export_all([&](ShardId shard, const Key& key, std::string_view value) -> Fallible<> {
    ByteWriter(records).number(shard).number(std::to_underlying(key.family)).text(key.bytes).text(value);
    if (records.size() < usual_frame_bytes) return {};
    NIXIE_TRY(frames.write(Frame::records, records));
    records.clear();
    return {};
  });
  if (!exported) {
    (void)frames.write(Frame::failure, exported.error().message);
    return exported;
  }
  NIXIE_TRY(frames.write(Frame::records, records));
  return frames.write(Frame::end, "");
}

Fallible<std::uint64_t> read_backup(File& file, const Store::Visit& visit) {
  auto magic = read_exactly(file, backup_magic.size());
  NIXIE_TRY(magic);
  if (*magic != backup_magic) {
    return failure(
        "{} is {}", file.name(),
        magic->starts_with("nixie backup ") ? "from a newer release. Upgrade nixie." : "not a backup of nixie's");
  }
  try {
    return read_frames(file, visit);
  } catch (const DamagedRecord& damage) {
    return failure("{} is damaged: {}", file.name(), damage.what());
  }
}

}  // namespace nixie::store
