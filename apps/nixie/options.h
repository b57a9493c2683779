#pragma once

#include <expected>
#include <string>

#include "api/front/site.h"
#include "http/server.h"
#include "storage/options.h"

namespace nixie {

struct Options {
  enum class Command { serve, backup, restore };

  Command command = Command::serve;
  storage::Options store;
  std::string backup_file;
  std::string backup_key_file;

  http::Address address;
  api::Site site;
  std::string advertise;
  std::string keys;
  std::string tls_cert;
  std::string tls_key;
  std::string audit_log;
  std::size_t max_connections = 50'000;
  std::size_t max_buffered_mib = 1024;

  std::string resources;
  std::string smtp_url;
  std::string mail_from;
  bool no_auth = false;
  bool functions = false;
  bool strict = false;
  bool demo = false;
  bool test_controls = false;
};

// From the command line and the NIXIE_* variables. Otherwise it has printed help, the version or a mistake, and gives
// the status to exit with.
[[nodiscard]] std::expected<Options, int> parse_options(int argc, char** argv);

}  // namespace nixie
