#include "aws/sigv4.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <vector>

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/text.h"

namespace nixie::aws {
namespace {

// Every service but S3 resolves dot segments and escapes the already escaped path again.
std::string canonical_path(std::string_view path) {
  std::vector<std::string_view> segments;
  for (const std::string_view segment : split(path, '/')) {
    if (segment == ".." && !segments.empty()) segments.pop_back();
    if (!segment.empty() && segment != "." && segment != "..") segments.push_back(segment);
  }
  std::string text;
  for (const std::string_view segment : segments) text += "/" + percent_encode(segment);
  return segments.empty() || path.ends_with('/') ? text + "/" : text;
}

std::string canonical_query(std::string_view query) {
  const auto canonical = [](std::string_view part) {
    return percent_encode(percent_decode(part, Plus::space).value_or(std::string(part)));
  };
  std::vector<std::pair<std::string, std::string>> fields;
  for (const std::string_view field : split(query, '&')) {
    if (field.empty()) continue;
    const std::string_view name = field.substr(0, field.find('='));
    fields.emplace_back(canonical(name), canonical(field.substr(std::min(name.size() + 1, field.size()))));
  }
  std::ranges::sort(fields);
  std::string text;
  for (const auto& [name, value] : fields) text += fmt::format("{}{}={}", text.empty() ? "" : "&", name, value);
  return text;
}

// Without blanks at its ends, and with one space for each run of them inside.
void append_header_value(std::string& out, std::string_view value) {
  if (!value.contains(' ') && !value.contains('\t')) {
    out += value;
    return;
  }
  const std::size_t start = out.size();
  bool gap = false;
  for (const char c : value) {
    const bool blank = c == ' ' || c == '\t';
    if (!blank && gap && out.size() > start) out += ' ';
    if (!blank) out += c;
    gap = blank;
  }
}

std::string header_names(const SignedRequest& request) {
  std::string names;
  for (const SignedHeader& header : request.headers) names.append(names.empty() ? "" : ";").append(header.name);
  return names;
}

}  // namespace

SigningKey::SigningKey(std::string_view secret, std::string_view day, std::string_view region, std::string_view service)
    : scope_(fmt::format("{}/{}/{}/aws4_request", day, region, service)),
      key_(hmac_sha256(fmt::format("AWS4{}", secret), day)) {
  for (const std::string_view part : {region, service, std::string_view("aws4_request")}) {
    key_ = hmac_sha256(key_.view(), part);
  }
}

std::string SigningKey::signature(const SignedRequest& request) const {
  std::string canonical;
  canonical.reserve(512);
  canonical.append(request.method).append("\n").append(canonical_path(request.path)).append("\n");
  canonical.append(canonical_query(request.query)).append("\n");
  for (const auto& [name, value] : request.headers) {
    append_header_value(canonical.append(name).append(":"), value);
    canonical += '\n';
  }
  canonical.append("\n").append(header_names(request)).append("\n").append(to_hex(sha256(request.body).view()));
  const std::string text =
      fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", request.time, scope_, to_hex(sha256(canonical).view()));
  return to_hex(hmac_sha256(key_.view(), text).view());
}

std::string SigningKey::authorization(std::string_view access_key_id, const SignedRequest& request) const {
  return fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", access_key_id, scope_,
                     header_names(request), signature(request));
}

std::string amz_date(Timestamp time) {
  return format_utc(time, "%Y%m%dT%H%M%SZ");
}

std::optional<Timestamp> parse_amz_date(std::string_view text) {
  std::tm fields{};
  const std::string terminated(text);
  if (text.size() != 16 || strptime(terminated.c_str(), "%4Y%2m%2dT%2H%2M%2SZ", &fields) != terminated.c_str() + 16)
    return std::nullopt;
  return from_epoch_millis(timegm(&fields) * 1000);
}

}  // namespace nixie::aws
