#include "functions/workers/output.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/log.h"

namespace nixie::functions {

void Output::append(std::string_view bytes) {
  keep(bytes);
  while (!bytes.empty()) {
    const std::size_t end = std::min(bytes.find('\n'), bytes.size());
    line_ += bytes.substr(0, std::min(end, max_line_bytes - line_.size()));
    if (end == bytes.size()) break;
    end_line();
    bytes.remove_prefix(end + 1);
  }
}

void Output::annotate(std::string_view line) {
  if (!tail_.empty() && !tail_.ends_with('\n')) tail_ += '\n';
  keep(line);
  keep("\n");
}

std::string Output::take_tail() {
  end_line();
  return std::exchange(tail_, {});
}

void Output::keep(std::string_view bytes) {
  tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), tail_bytes));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), tail_bytes));
}

void Output::end_line() {
  if (line_.empty()) return;
  if (const auto now = std::chrono::steady_clock::now(); now - second_began_ >= std::chrono::seconds(1)) {
    second_began_ = now;
    lines_this_second_ = 0;
  }
  if (++lines_this_second_ <= max_lines_per_second) {
    std::ranges::replace(line_, '\t', ' ');
    log_info(fmt::format("function {}: {}", function_, line_));
  } else if (lines_this_second_ == max_lines_per_second + 1) {
    log_info(fmt::format("function {} printed {} lines in a second; the rest of that second is left out", function_,
                         max_lines_per_second));
  }
  line_.clear();
}

}  // namespace nixie::functions
