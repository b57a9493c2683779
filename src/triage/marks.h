#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The kinds of character that give a text its format.
namespace nixie::triage {

struct Mark {
  std::string_view name;
  std::string_view regex;  // finds one in jq
};

inline constexpr std::array<Mark, 12> all_marks = {{
    {"a character beyond ASCII", R"([^\x00-\x7f])"},
    {"a space or control character", R"([\x00-\x20\x7f])"},
    {R"("@")", "@"},
    {R"("/")", "/"},
    {R"(",")", ","},
    {R"("-")", "-"},
    {R"(".")", "[.]"},
    {R"(":")", ":"},
    {"a digit", "[0-9]"},
    {"a lower-case letter", "[a-z]"},
    {"a capital letter", "[A-Z]"},
    {"a symbol", R"([!-+;-?\x5b-\x60{-~])"},
}};

// Bit i says that the text has all_marks[i].
[[nodiscard]] std::uint16_t marks_in(std::string_view text);

}  // namespace nixie::triage
