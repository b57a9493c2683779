#pragma once

#include <memory>

#include "client/sqs.h"
#include "options.h"
#include "terminal.h"

namespace nixie::dlq {

using redrive::Refusable;

// The way to the queues, opened with the user's settings.
struct Service {
  explicit Service(client::Settings settings) : connection(std::move(settings)) {}

  [[nodiscard]] static Fallible<std::unique_ptr<Service>> open(const Options& options) {
    auto settings = client::load_settings(options.settings, client::process_environment);
    NIXIE_TRY(settings);
    return std::make_unique<Service>(std::move(*settings));
  }

  // Valid after the first call.
  [[nodiscard]] bool uses_nixie(const Options& options) const { return connection.is_nixie() && !options.plain_sqs; }

  client::Connection connection;
  client::Sqs sqs{connection};
};

// On a region's configuration.
[[nodiscard]] Refusable<Status> list_dlqs(const Options& options);
[[nodiscard]] Refusable<Status> doctor(const Options& options);
[[nodiscard]] Refusable<Status> set_up(const Options& options);

// On messages.
[[nodiscard]] Refusable<Status> show(const Options& options);
[[nodiscard]] Refusable<Status> why(const Options& options);
[[nodiscard]] Refusable<Status> send(const Options& options);  // redrive and restore
[[nodiscard]] Refusable<Status> drain(const Options& options);
[[nodiscard]] Refusable<Status> replay(const Options& options);

}  // namespace nixie::dlq
