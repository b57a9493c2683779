#include "table.h"

#include <algorithm>

#include "base/text.h"
#include "terminal.h"

namespace nixie::dlq {

std::string table(const std::vector<std::vector<std::string>>& rows) {
  const std::size_t columns = rows.front().size();
  std::vector<std::size_t> widths(columns);
  std::vector<bool> numeric(columns, true);
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < columns; ++i) {
      widths[i] = std::max(widths[i], printable(row[i]).size());
      if (&row != rows.data() && row[i].find_first_not_of("0123456789,%-") != std::string::npos) numeric[i] = false;
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < columns; ++i) {
      const std::string cell = styled(row[i], &row == rows.data() ? Style::bold : Style::plain);
      const std::string padding(widths[i] - printable(row[i]).size(), ' ');
      const bool last = i + 1 == columns;
      text += numeric[i] ? padding + cell : cell + (last ? "" : padding);
      text += last ? "\n" : "  ";
    }
  }
  return text;
}

}  // namespace nixie::dlq
