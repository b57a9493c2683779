#include "api/metrics/telemetry.h"

#include <algorithm>

#include "api/services.h"

namespace nixie::api {

void LatencyHistogram::note(std::chrono::nanoseconds took) {
  const double seconds = std::chrono::duration<double>(took).count();
  counts_.at(std::ranges::lower_bound(bounds, seconds) - bounds.begin()).fetch_add(1, std::memory_order_relaxed);
  nanoseconds_.fetch_add(took.count(), std::memory_order_relaxed);
}

Telemetry::Telemetry() {
  const auto add = [&](const Actions::Entry* entry, std::string_view service, std::string_view action) {
    Requests& requests = requests_.emplace_back();
    requests.service = service;
    requests.action = action;
    by_action_[entry] = &requests;
  };
  for (const Service* service : all_services()) {
    for (const auto& [action, entry] : service->actions.all()) add(&entry, service->name, action);
  }
  add(nullptr, "lambda", "any");
}

void Telemetry::note_request(const Actions::Entry* action, int status, std::chrono::nanoseconds took) {
  Requests& requests = *by_action_.at(action);
  requests.latency.note(took);
  if (status >= 400) ++(status >= 500 ? requests.server_errors : requests.client_errors);
}

}  // namespace nixie::api
