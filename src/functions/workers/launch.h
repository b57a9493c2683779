#pragma once

#include <filesystem>
#include <string_view>

#include "functions/function.h"
#include "functions/workers/process.h"

namespace nixie::access {
class Keyring;
}

namespace nixie::functions {

inline constexpr std::string_view node_script = "bootstrap.cjs";
inline constexpr std::string_view python_script = "bootstrap.py";

// How workers reach the server.
struct Doorway {
  std::string url;
  const access::Keyring* keys = nullptr;  // null if the server checks none
};

struct Layout {
  std::filesystem::path runtimes;  // holds the two scripts
  std::filesystem::path task;      // the unpacked code
  std::filesystem::path scratch;   // HOME and TMPDIR
};

// All but AWS_LAMBDA_RUNTIME_API, which differs for each worker. Interpreters are looked for on the server's PATH.
[[nodiscard]] Command command_for(const Function& function, const Version& version, const Layout& layout,
                                  const Doorway& doorway);

}  // namespace nixie::functions
