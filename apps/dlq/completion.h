#pragma once

#include <string>
#include <string_view>

namespace nixie::dlq {

// The script for bash, zsh or fish; empty for any other shell.
[[nodiscard]] std::string completion_script(std::string_view shell);

}  // namespace nixie::dlq
