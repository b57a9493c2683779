#pragma once

#include <optional>
#include <string>

#include "access/keyring.h"
#include "api/access/audit_log.h"
#include "api/call.h"
#include "api/site.h"
#include "http/exchange.h"

namespace nixie::api {

// Where every request enters: it is admitted, then answered by a plain endpoint or an action.
struct Front {
  Backend backend;
  Site site;
  std::string version;
  bool test_controls = false;             // whether POST /_nixie/reset and /_nixie/clock are served
  const access::Keyring* keys = nullptr;  // without them, anybody may do anything
  std::optional<AuditLog> audit_log;

  // Thread-safe. The front must outlive the response.
  void handle(const http::Request& request, http::Respond respond) const;

  // Likewise, for a request that the server makes of itself, which needs no key.
  void handle_own(const http::Request& request, http::Respond respond) const;
};

}  // namespace nixie::api
