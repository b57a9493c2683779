#pragma once

#include <expected>
#include <string>
#include <vector>

namespace nixie {

struct Options {
  std::string listen = "127.0.0.1:4566";
  std::string data;  // empty for the default
  std::string public_url;
  std::vector<std::string> allowed_hosts;
  bool ephemeral = false;
  bool strict = false;
  bool demo = false;
};

// From the command line and the NIXIE_* variables. Otherwise it has printed help, the version or a mistake, and gives
// the status to exit with.
[[nodiscard]] std::expected<Options, int> parse_options(int argc, char** argv);

}  // namespace nixie
