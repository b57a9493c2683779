#include "api/front/audit_log.h"

#include <filesystem>
#include <set>

#include <fcntl.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "access/keyring.h"
#include "aws/encode.h"
#include "aws/error.h"
#include "aws/iso_time.h"
#include "base/log.h"

namespace nixie::api {
namespace {

constexpr std::size_t bytes_per_file = 16 << 20;
constexpr std::size_t older_files = 7;

struct AuditLine {
  const http::Request& request;
  const Intent& intent;
  int status;

  void describe(auto& field) {
    std::set<std::string> resources;
    for (const Right& right : intent.rights) resources.insert(aws::excerpt(right.resource));
    field("time", aws::iso_time(wall_time()));
    if (intent.key) field("key", intent.key->id);
    if (!request.peer.empty()) field("address", request.peer);
    field("action", intent.action);
    field("resources", resources);
    field("status", status);
  }
};

}  // namespace

Fallible<AuditLog> AuditLog::open(const std::string& path) {
  spdlog::file_event_handlers handlers;
  handlers.after_open = [](const std::string&, std::FILE* file) { fcntl(fileno(file), F_SETFD, FD_CLOEXEC); };
  AuditLog log;
  try {
    // Something like /dev/stderr must not be renamed.
    const auto kind = std::filesystem::symlink_status(path).type();
    spdlog::sink_ptr sink;
    if (path.empty()) {
      sink = std::make_shared<spdlog::sinks::stderr_sink_mt>();
    } else if (kind == std::filesystem::file_type::not_found || kind == std::filesystem::file_type::regular) {
      sink = std::make_shared<spdlog::sinks::rotating_file_sink_mt>(path, bytes_per_file, older_files, false, handlers);
    } else {
      sink = std::make_shared<spdlog::sinks::basic_file_sink_mt>(path, false, handlers);
    }
    log.logger_ = std::make_shared<spdlog::logger>("", std::move(sink));
  } catch (const std::exception& error) {
    return failure("cannot open the audit log: {}", error.what());
  }
  log.logger_->set_pattern("%v");
  log.logger_->flush_on(spdlog::level::info);
  log.logger_->set_error_handler([](const std::string& problem) { log_error("audit log: " + problem); });
  return log;
}

void AuditLog::record(const http::Request& request, const Intent& intent, int status) const {
  logger_->log(spdlog::level::info, spdlog::string_view_t(aws::to_json(AuditLine{request, intent, status})));
}

}  // namespace nixie::api
