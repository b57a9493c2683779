#include "api/metrics/exposition.h"

#include <cmath>

#include <fmt/format.h>

namespace nixie::api {

void Exposition::Metric::line(std::string_view suffix, std::string_view labels, double value) {
  text_.append(name_).append(suffix);
  if (!labels.empty()) text_.append("{").append(labels).append("}");
  if (value == std::floor(value) && value < 1e18) {
    const fmt::format_int whole(static_cast<std::int64_t>(value));
    text_.append(" ").append(whole.data(), whole.size()).append("\n");
  } else {
    text_ += fmt::format(" {}\n", value);
  }
}

void Exposition::Metric::add(std::string_view labels, const LatencyHistogram& histogram) {
  const auto& bounds = LatencyHistogram::bounds;
  double count = 0;
  for (std::size_t bucket = 0; bucket <= bounds.size(); ++bucket) {
    count += static_cast<double>(histogram.count(bucket));
    const std::string bound = bucket < bounds.size() ? fmt::format("{}", bounds.at(bucket)) : "+Inf";
    line("_bucket", fmt::format(R"({}{}le="{}")", labels, labels.empty() ? "" : ",", bound), count);
  }
  line("_sum", labels, histogram.total_seconds());
  line("_count", labels, count);
}

Exposition::Metric& Exposition::metric(const std::string& name, std::string_view type, std::string_view help) {
  const auto [found, is_new] = metrics_.try_emplace(name);
  if (is_new) {
    found->second.name_ = found->first;
    found->second.text_ = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  }
  return found->second;
}

std::string Exposition::text() const {
  std::size_t size = 0;
  for (const auto& [name, metric] : metrics_) size += metric.text_.size();
  std::string page;
  page.reserve(size);
  for (const auto& [name, metric] : metrics_) page += metric.text_;
  return page;
}

std::string Exposition::labels(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs) {
  std::string text;
  for (const auto& [name, value] : pairs) {
    text.append(text.empty() ? "" : ",").append(name).append("=\"");
    for (const char c : value) {
      if (c == '\\' || c == '"' || c == '\n') text += '\\';
      text += c == '\n' ? 'n' : c;
    }
    text += '"';
  }
  return text;
}

}  // namespace nixie::api
