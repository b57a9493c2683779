#include "redrive/sources/sources.h"

namespace nixie::redrive {

namespace {

class FileSource final : public Source {
 public:
  FileSource(DumpReader& reader, std::uint64_t expected) : Source({}), reader_(reader) { report.expected = expected; }

  void read(std::size_t room) override {
    constexpr std::size_t max_bytes = 1 << 20;
    for (std::size_t bytes = 0; room > 0 && bytes < max_bytes && !report.exhausted; --room) {
      auto letter = reader_.next();
      if (!letter) return report.fail(letter.error());
      report.exhausted = !*letter;
      if (*letter) bytes += report.arrived.emplace_back(std::move(**letter)).message.size();
    }
  }

 private:
  DumpReader& reader_;
};

}  // namespace

std::unique_ptr<Source> file_source(DumpReader& reader, std::uint64_t expected) {
  return std::make_unique<FileSource>(reader, expected);
}

}  // namespace nixie::redrive
