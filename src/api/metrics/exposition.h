#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "api/metrics/telemetry.h"

namespace nixie::api {

// A page in Prometheus's text format, whose samples may be added in any order.
class Exposition {
 public:
  // The samples of one name. Its labels are made by `labels`.
  class Metric {
   public:
    void add(std::string_view labels, double value) { line("", labels, value); }
    void add(std::string_view labels, const LatencyHistogram& histogram);

   private:
    friend class Exposition;

    void line(std::string_view suffix, std::string_view labels, double value);

    std::string_view name_;
    std::string text_;
  };

  // The same one for the same name. It stays where it is.
  [[nodiscard]] Metric& metric(const std::string& name, std::string_view type, std::string_view help);

  [[nodiscard]] std::string text() const;

  [[nodiscard]] static std::string labels(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs);

 private:
  std::map<std::string, Metric> metrics_;
};

}  // namespace nixie::api
