#pragma once

#include <filesystem>
#include <string_view>

#include "functions/function.h"
#include "functions/workers/process.h"

namespace nixie::functions {

inline constexpr std::string_view node_script = "bootstrap.cjs";
inline constexpr std::string_view python_script = "bootstrap.py";

struct Layout {
  std::filesystem::path runtimes;  // holds the two scripts
  std::filesystem::path task;      // the unpacked code
  std::filesystem::path scratch;   // HOME and TMPDIR
};

// All but AWS_LAMBDA_RUNTIME_API, which differs for each worker. Interpreters are looked for on the server's PATH.
[[nodiscard]] Command command_for(const Function& function, const Version& version, const Layout& layout,
                                  std::string_view server_url);

}  // namespace nixie::functions
