#include "delivery/postroom.h"

#include <cstdlib>

#include "base/text.h"
#include "delivery/addresses.h"
#include "delivery/carrier.h"
#include "delivery/mail.h"
#include "delivery/webhook.h"

namespace nixie::delivery {
namespace {

constexpr std::size_t most_open_webhooks = 2048;
constexpr std::size_t most_open_to_one_webhook = 32;

std::unique_ptr<http::Client> guarded_client() {
  const char* trusted = std::getenv("SSL_CERT_FILE");
  return std::make_unique<http::Client>(trusted != nullptr ? trusted : "", is_open_to_webhooks);
}

}  // namespace

Postroom::Postroom() = default;
Postroom::~Postroom() = default;

Fallible<std::unique_ptr<Postroom>> Postroom::start(const Settings& settings) {
  auto postroom = std::make_unique<Postroom>();
  if (!settings.smtp_url.empty()) {
    auto server = MailServer::parse(settings.smtp_url);
    NIXIE_TRY(server);
    if (!is_mail_address(settings.mail_from)) {
      return failure("--mail-from takes an address such as nixie@example.com, not '{}'.",
                     printable(settings.mail_from));
    }
    postroom->sends_mail_ = true;
    postroom->carriers_.push_back(std::make_unique<Carrier>(
        Carrier::Settings{topic::Channel::mail, settings.shards, guarded_client(),
                          Mailer{std::move(*server), settings.mail_from}, Mailer::most_open, Mailer::most_open}));
  }
  postroom->carriers_.push_back(
      std::make_unique<Carrier>(Carrier::Settings{topic::Channel::web, settings.shards, guarded_client(), call_webhook,
                                                  most_open_webhooks, most_open_to_one_webhook}));
  return postroom;
}

void Postroom::wind_down() {
  for (const auto& carrier : carriers_) carrier->wind_down();
}

void Postroom::stop() {
  for (const auto& carrier : carriers_) carrier->stop();
}

}  // namespace nixie::delivery
