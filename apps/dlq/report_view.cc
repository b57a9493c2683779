#include "base/text.h"
#include "format.h"
#include "redrive/wording.h"
#include "table.h"
#include "views.h"

namespace nixie::dlq {
namespace {

constexpr std::size_t max_shares = 5;
constexpr std::size_t max_sample_bytes = 300;

std::string shares_text(const std::vector<triage::Share>& shares) {
  std::vector<std::string> parts;
  for (const auto& [name, count] : shares) {
    if (parts.size() == max_shares) {
      parts.push_back(fmt::format("and {} more", shares.size() - max_shares));
      break;
    }
    const std::string shown = name.empty() ? "unknown" : name;
    parts.push_back(shares.size() == 1 ? shown : fmt::format("{} ({})", shown, grouped(count)));
  }
  return join(parts);
}

std::string details(const triage::Cause& cause, Timestamp now) {
  std::string text;
  const auto add = [&](std::string_view label, std::string_view value, Style style = Style::plain) {
    if (!value.empty())
      text += fmt::format("   {} {}\n", styled(fmt::format("{:<8}", label), Style::dim), styled(value, style));
  };
  add("from", shares_text(cause.sources));
  add("reason", shares_text(cause.reasons));
  if (cause.first && cause.last) add("when", fmt::format("{} to {}", utc(*cause.first), utc(*cause.last)));
  if (cause.expires) {
    const Duration left = *cause.expires - now;
    add("expires", "the first in " + redrive::describe_duration(left),
        left < std::chrono::days(1) ? Style::red : Style::plain);
  }
  add("error", shortened(cause.sample.error.value_or(""), max_sample_bytes));
  add("sample", shortened(cause.sample.payload, max_sample_bytes));
  add("select", fmt::format("--where {}{}", shell_word(cause.where), cause.exact ? "" : "  # approximate"),
      Style::cyan);
  return text;
}

}  // namespace

std::string report_text(const triage::Report& report, Timestamp now) {
  if (report.total == 0) return "No dead letters.\n";
  std::vector<std::vector<std::string>> rows{{"#", "COUNT", "SHARE", "CAUSE"}};
  std::string sections;
  for (const triage::Cause& cause : report.causes) {
    const std::string number = std::to_string(rows.size());
    const std::uint64_t percent = (cause.count * 100 + report.total / 2) / report.total;
    rows.push_back({number, grouped(cause.count), fmt::format("{}%", percent), cause.label});
    sections +=
        fmt::format("\n{}\n{}", styled(fmt::format("{}. {}", number, cause.label), Style::bold), details(cause, now));
  }
  return fmt::format("{} dead letter{}, from {}\n\n{}{}", grouped(report.total), report.total == 1 ? "" : "s",
                     styled(shares_text(report.sources)), table(rows), sections);
}

}  // namespace nixie::dlq
