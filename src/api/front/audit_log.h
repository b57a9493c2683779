#pragma once

#include <memory>
#include <string>

#include "api/intent.h"
#include "base/result.h"
#include "http/exchange.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming): spdlog's name.
}

namespace nixie::api {

// A line of JSON for each destructive or administrative request, refused ones too. It holds no parameter but the
// resources' names, so no message and no secret. Thread-safe.
class AuditLog {
 public:
  // With no path, it goes to standard error.
  [[nodiscard]] static Fallible<AuditLog> open(const std::string& path);

  void record(const http::Request& request, const Intent& intent, int status) const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace nixie::api
