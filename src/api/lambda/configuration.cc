#include "api/lambda/configuration.h"

#include "api/rights.h"

namespace nixie::api::lambda {

aws::Result<> SettingsChange::apply_to(functions::Settings& settings) const {
  if (snap_start.value != "None") return aws::invalid_value("SnapStart", snap_start.value, "Nixie takes no snapshots.");
  if (logging && logging->format != "Text") {
    return aws::invalid_value("LogFormat", logging->format, "Nixie logs a function's output as it is, which is Text.");
  }
  assign_if_given(settings.runtime, runtime);
  assign_if_given(settings.handler, handler);
  assign_if_given(settings.role, role);
  assign_if_given(settings.description, description);
  assign_if_given(settings.timeout_seconds, timeout);
  assign_if_given(settings.memory_megabytes, memory);
  assign_if_given(settings.dead_letter_target, dead_letter.value);
  assign_if_given(settings.storage_megabytes, storage.value);
  assign_if_given(settings.tracing, tracing.value);
  if (environment) settings.environment = environment->variables;
  if (logging) settings.log_group = logging->group;
  return settings.validate();
}

Reply<> require_rights_for(Call& call, const SettingsChange& change) {
  if (change.role) {
    auto passed = require(call, {"iam:PassRole", *change.role});
    NIXIE_CO_TRY(co_await passed);
  }
  if (change.dead_letter.value.value_or("").empty()) co_return {};
  auto allowed = require_sending(call, *change.dead_letter.value);
  co_return co_await allowed;
}

Configuration Configuration::qualified(const Function& function, VersionPointer version) {
  Address named{function.name, version->name()};
  return {std::move(named), std::move(version)};
}

std::string Configuration::page_key() const {
  return fmt::format("{} {:019}", functions::short_name(address->function), version->number);
}

}  // namespace nixie::api::lambda
