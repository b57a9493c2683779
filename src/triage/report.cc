#include "triage/report.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>

#include "base/text.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

namespace json = boost::json;

constexpr std::array<std::string_view, 3> kind_names = {"error", "payload", "unexplained"};

// Written with quote(), not Boost.JSON, which would pass C1 controls on to a terminal.
std::string write(const std::optional<Timestamp>& time) {
  return time ? std::to_string(epoch_millis(*time)) : "null";
}

std::string write(const Share& share) {
  return fmt::format(R"({{"name":{},"count":{}}})", share.name.empty() ? "null" : quote(share.name), share.count);
}

std::string write(const Sample& sample) {
  if (sample == Sample{}) return "null";
  return fmt::format(R"({{"id":{},"payload":{},"truncated":{},"error":{}}})", quote(sample.id), quote(sample.payload),
                     sample.truncated, sample.error ? quote(*sample.error) : "null");
}

std::string write(std::uint64_t count) {
  return std::to_string(count);
}

std::string write(const Cause& cause);

template <class T>
std::string write(const std::vector<T>& items) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const T& item : items) parts.push_back(write(item));
  return "[" + join(parts, ",") + "]";
}

std::string write(const Cause& cause) {
  return fmt::format(R"({{"kind":"{}","label":{},"count":{},"exact":{},"where":{},"first":{},"last":{},"expires":{},)"
                     R"("sources":{},"reasons":{},"sample":{}}})",
                     kind_names.at(static_cast<std::size_t>(cause.kind)), quote(cause.label), cause.count, cause.exact,
                     quote(cause.where), write(cause.first), write(cause.last), write(cause.expires),
                     write(cause.sources), write(cause.reasons), write(cause.sample));
}

std::string write(const Timeline& timeline) {
  if (timeline.counts.empty()) return "null";
  return fmt::format(R"({{"start":{},"step":{},"counts":{}}})", epoch_millis(timeline.start), timeline.step.count(),
                     write(timeline.counts));
}

Timeline read_timeline(const json::value& value) {
  if (value.is_null()) return {};
  Timeline timeline{from_epoch_millis(value.at("start").as_int64()), Duration(value.at("step").as_int64())};
  for (const json::value& count : value.at("counts").as_array()) {
    timeline.counts.push_back(count.to_number<std::uint64_t>());
  }
  return timeline;
}

std::string read_text(const json::value& value) {
  return value.is_null() ? "" : std::string(value.as_string());
}

std::optional<Timestamp> read_time(const json::value& value) {
  return value.is_null() ? std::nullopt : std::optional(from_epoch_millis(value.as_int64()));
}

std::vector<Share> read_shares(const json::value& list) {
  std::vector<Share> shares;
  for (const json::value& share : list.as_array()) {
    shares.push_back({read_text(share.at("name")), share.at("count").to_number<std::uint64_t>()});
  }
  return shares;
}

Sample read_sample(const json::value& value) {
  if (value.is_null()) return {};
  Sample sample{read_text(value.at("id")), read_text(value.at("payload")), value.at("truncated").as_bool()};
  if (!value.at("error").is_null()) sample.error = read_text(value.at("error"));
  return sample;
}

Cause read_cause(const json::value& value) {
  const auto* kind = std::ranges::find(kind_names, read_text(value.at("kind")));
  if (kind == kind_names.end()) throw std::invalid_argument("a cause is of an unknown kind");
  return {.kind = static_cast<Cause::Kind>(kind - kind_names.begin()),
          .label = abridge(read_text(value.at("label")), std::string::npos),
          .where = abridge(read_text(value.at("where")), std::string::npos),
          .count = value.at("count").to_number<std::uint64_t>(),
          .exact = value.at("exact").as_bool(),
          .first = read_time(value.at("first")),
          .last = read_time(value.at("last")),
          .expires = read_time(value.at("expires")),
          .sources = read_shares(value.at("sources")),
          .reasons = read_shares(value.at("reasons")),
          .sample = read_sample(value.at("sample"))};
}

}  // namespace

std::string to_json(const Report& report) {
  return fmt::format(R"({{"total":{},"sources":{},"causes":{},"timeline":{}}})", report.total, write(report.sources),
                     write(report.causes), write(report.timeline));
}

Fallible<Report> report_from_json(std::string_view text) {
  try {
    const json::value root = json::parse(text);
    Report report{root.at("total").to_number<std::uint64_t>(), read_shares(root.at("sources"))};
    for (const json::value& cause : root.at("causes").as_array()) report.causes.push_back(read_cause(cause));
    report.timeline = read_timeline(root.at("timeline"));
    return report;
  } catch (const std::exception& error) {
    return failure("the summary is not in a form that this release can read: {}", error.what());
  }
}

}  // namespace nixie::triage
