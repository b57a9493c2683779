#include "redrive/sources/dump_reader.h"

#include <algorithm>

#include <fcntl.h>

#include "base/digest.h"
#include "triage/json_text.h"

namespace nixie::redrive {
namespace {

constexpr std::size_t max_record_messages = 100'000;
constexpr std::size_t max_body_bytes = 8 << 20;  // the envelope of 1 MiB of escapes is 6
constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";  // files that were joined have several

std::uint64_t count_lines(std::string_view text) {
  std::uint64_t lines = 0;
  for (std::size_t at = 0; (at = text.find('\n', at)) != npos; ++at) ++lines;
  return lines;
}

}  // namespace

Fallible<std::unique_ptr<DumpReader>> DumpReader::open(const std::string& path) {
  auto file = path == "-" ? File::standard_input() : File::open(path, O_RDONLY);
  NIXIE_TRY(file);
  std::string name = file->name();
  NIXIE_TRY(file = as_utf8(std::move(*file)));
  return std::make_unique<DumpReader>(std::move(*file), std::move(name));
}

Fallible<> DumpReader::rewind() {
  cursor_ = {};
  return file_.seek(0);
}

std::unexpected<Failure> DumpReader::bad_record(std::string_view reason) const {
  return failure("{}, line {}: {}", name_, cursor_.record_line, reason);
}

Fallible<std::optional<Letter>> DumpReader::next() {
  while (cursor_.ready.empty()) {
    const auto found = find_object();
    if (!found) return std::unexpected(found.error());
    if (!*found) return std::nullopt;
    NIXIE_TRY(read_object());
  }
  Letter letter{.message = std::move(cursor_.ready.front().message)};
  cursor_.record_line = cursor_.ready.front().line;
  cursor_.ready.pop_front();
  letter.key = fmt::format("{}#{}", letter.message.id, ++cursor_.position);
  if (letter.message.id.empty()) letter.message.id = fmt::format("record-{}", cursor_.position);
  letter.message.md5.clear();  // people edit these files
  return letter;
}

void DumpReader::advance(std::size_t size) {
  cursor_.line += count_lines(rest().substr(0, size));
  cursor_.at += size;
}

// Doubles what is buffered, so that a long record is scanned only a few times.
Fallible<> DumpReader::fill() {
  std::string& buffer = cursor_.buffer;
  buffer.erase(0, std::exchange(cursor_.at, 0));
  const std::size_t size = buffer.size();
  buffer.resize(size + std::max(std::min(size, max_record_bytes - size), block_bytes_));
  const auto added = file_.read(std::span(buffer).subspan(size));
  if (!added) return std::unexpected(added.error());
  buffer.resize(size + *added);
  cursor_.hash = hash64(std::string_view(buffer).substr(size), cursor_.hash);
  cursor_.ended = *added == 0;
  return {};
}

Fallible<bool> DumpReader::find_object() {
  while (true) {
    if (rest().size() < byte_order_mark.size() && !cursor_.ended) {
      NIXIE_TRY(fill());
      continue;
    }
    cursor_.record_line = cursor_.line;
    if (rest().empty() && cursor_.in_array) return bad_record("the file ends inside an array");
    if (rest().empty()) return false;
    const char c = rest().front();
    if (c == '{') return true;
    if (c == (cursor_.in_array ? ']' : '[')) {
      cursor_.in_array = !cursor_.in_array;
    } else if (rest().starts_with(byte_order_mark)) {
      advance(byte_order_mark.size() - 1);
    } else if (c != ',' && !triage::is_json_space(c)) {
      return bad_record(R"(expected a message, which is a JSON object like {"Body": "..."})");
    }
    advance(1);
  }
}

Fallible<> DumpReader::read_object() {
  std::size_t size = npos;
  while ((size = triage::json_value_size(rest())) == npos && !cursor_.ended && rest().size() <= max_record_bytes) {
    NIXIE_TRY(fill());
  }
  if (size == npos && cursor_.ended) return bad_record("the record is not valid JSON: it does not end");
  if (size > max_record_bytes) return bad_record("the record is not valid JSON, or is longer than 64 MiB");
  const std::string_view text = rest().substr(0, size);
  const auto object = parser_.parse(text);
  if (!object) return bad_record("the record cannot be read: " + object.error().message);
  NIXIE_TRY((*object)["Messages"].is_array() ? add_messages(*object, text) : add_message(*object));
  advance(size);
  return {};
}

Fallible<> DumpReader::add_messages(client::Json object, std::string_view text) {
  const auto members = object.members();
  const auto member = std::ranges::find(members, "Messages", [](const auto& one) { return one.first; });
  const std::vector<client::Json> elements = member->second.elements();
  if (elements.size() > max_record_messages) {
    return bad_record("the record has more than 100,000 Messages; save them as a plain array, or one on each line");
  }
  const std::vector<triage::JsonPart> texts =
      triage::json_parts(triage::json_parts(text)[member - members.begin()].value);
  const char* counted = text.data();
  for (std::size_t index = 0; const client::Json& element : elements) {
    const char* start = texts[index++].value.data();
    cursor_.record_line += count_lines({std::exchange(counted, start), start});
    NIXIE_TRY(add_message(element));
  }
  return {};
}

Fallible<> DumpReader::add_message(client::Json object) {
  auto message = client::read_message(object);
  if (!message) return bad_record("the record is not a message: " + message.error().message);
  if (message->body.size() > max_body_bytes) return bad_record("its \"Body\" is longer than 8 MiB");
  cursor_.ready.push_back({std::move(*message), cursor_.record_line});
  return {};
}

}  // namespace nixie::redrive
