#pragma once

#include <expected>
#include <string>

#include "api/site.h"
#include "http/server.h"

namespace nixie {

struct Options {
  http::Address address;
  api::Site site;
  std::string data;  // empty for the default
  std::string smtp_url;
  std::string mail_from;
  bool functions = false;
  bool ephemeral = false;
  bool strict = false;
  bool demo = false;
};

// From the command line and the NIXIE_* variables. Otherwise it has printed help, the version or a mistake, and gives
// the status to exit with.
[[nodiscard]] std::expected<Options, int> parse_options(int argc, char** argv);

}  // namespace nixie
