#pragma once

#include <optional>
#include <string>

#include "access/keyring.h"
#include "api/actions.h"
#include "api/front/audit_log.h"
#include "api/front/site.h"
#include "http/exchange.h"

namespace nixie::api {

// Where every request enters: it is admitted, then answered by a plain endpoint or an action, here or on another node.
// Thread-safe. It must outlive its responses.
struct Front {
  Backend backend;
  Site site;
  std::string version;
  bool test_controls = false;             // whether POST /_nixie/reset and /_nixie/clock are served
  const access::Keyring* keys = nullptr;  // without them, anybody may do anything
  std::optional<AuditLog> audit_log;
  const std::atomic<bool>* ready = nullptr;  // health checks fail until it is true

  void handle(const http::Request& request, http::Respond respond) const;

  // For a request that the server makes itself, which needs no key.
  void handle_own(const http::Request& request, http::Respond respond) const;

  // On this node only, for a call that has been admitted. It ends on the call's loop.
  Task<http::Response> answer(Call& call) const;
};

}  // namespace nixie::api
