#include "base/log.h"

#include <cstdlib>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/text.h"

namespace nixie {
namespace {

void write(spdlog::level::level_enum level, std::string_view message) {
  static const auto logger = [] {
    auto made = std::make_unique<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  logger->log(level, spdlog::string_view_t(printable(message)));
}

}  // namespace

void log_info(std::string_view message) {
  write(spdlog::level::info, message);
}

void log_error(std::string_view message) {
  write(spdlog::level::err, message);
}

void invariant_broken(std::source_location where) {
  write(spdlog::level::critical, fmt::format("broken invariant at {}:{}", where.file_name(), where.line()));
  std::abort();
}

}  // namespace nixie
