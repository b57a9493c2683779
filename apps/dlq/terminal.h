#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

// All that dlq prints. Data goes to standard output, and the rest to standard error.
namespace nixie::dlq {

enum class Status : std::uint8_t { done, usage, error, incomplete };

enum class Style : std::uint8_t { plain, bold, dim, red, green, yellow, cyan };

// `text` made printable, and coloured if standard output is a terminal and NO_COLOR is not set.
[[nodiscard]] std::string styled(std::string_view text, Style style = Style::plain);

// Writes to standard output as it is. A reader that has gone counts as an interruption.
[[nodiscard]] Fallible<> print(std::string_view text);
[[nodiscard]] Fallible<> print_json(std::string json);

// One line on standard error, made printable.
void note(std::string_view text, Style style = Style::plain);

// Draws a bar on a terminal, and otherwise writes a line now and then. `total` is 0 if unknown.
void show_progress(std::uint64_t done, std::uint64_t total);
void clear_progress();

// From now on, the first Ctrl-C or SIGTERM only sets what interrupted() returns. A second ends the program.
void catch_interrupts();
[[nodiscard]] bool interrupted();

}  // namespace nixie::dlq
