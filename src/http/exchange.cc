#include "http/exchange.h"

#include <algorithm>

#include "base/text.h"

namespace nixie::http {

std::optional<std::string_view> Request::header(std::string_view name) const {
  for (const Field& field : fields_) {
    const char* start = field_text_.data() + field.offset;
    if (std::string_view(start, field.name_size) == name)
      return std::string_view(start + field.name_size, field.value_size);
  }
  return std::nullopt;
}

std::string Request::joined_header(std::string_view name) const {
  std::string joined;
  int count = 0;
  for (const Field& field : fields_) {
    const char* start = field_text_.data() + field.offset;
    if (std::string_view(start, field.name_size) == name)
      joined.append(count++ > 0 ? "," : "").append(start + field.name_size, field.value_size);
  }
  return joined;
}

void Request::add_header(std::string_view name, std::string_view value) {
  const auto offset = static_cast<std::uint32_t>(field_text_.size());
  fields_.push_back({offset, static_cast<std::uint32_t>(name.size()), static_cast<std::uint32_t>(value.size())});
  field_text_.append(name).append(value);
  std::ranges::transform(name, field_text_.begin() + offset, ascii_lower);
}

void Request::write(ByteWriter& out) const {
  out.text(method).text(target).text(body).text(peer).flag(tls).number(fields_.size());
  const std::string_view text = field_text_;
  for (const auto [offset, name_size, value_size] : fields_)
    out.text(text.substr(offset, name_size)).text(text.substr(offset + name_size, value_size));
}

Request Request::read(ByteReader& in) {
  Request request;
  for (std::string* part : {&request.method, &request.target, &request.body, &request.peer}) *part = in.text();
  request.tls = in.flag();
  for (std::uint64_t left = in.number(); left > 0; --left) {
    const std::string_view name = in.text();
    request.add_header(name, in.text());
  }
  return request;
}

void Request::clear() {
  // An idle connection keeps no body's worth of memory.
  std::string().swap(body);
  field_text_.clear();
  fields_.clear();
}

}  // namespace nixie::http
