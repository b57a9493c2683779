#include "options.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.h"

namespace nixie {
namespace {

http::Address loopback_address(const std::string& text) {
  const auto address = http::Address::parse(text);
  if (!address) throw CLI::ValidationError("--listen", printable(address.error().message));
  if (!address->loopback) {
    throw CLI::ValidationError(
        "--listen",
        address->text() + " is not a loopback address. nixie checks no access keys, so it serves this machine only.");
  }
  return *address;
}

}  // namespace

std::expected<Options, int> parse_options(int argc, char** argv) {
  Options options;
  std::string listen = "127.0.0.1:4566";
  std::string public_url;
  std::vector<std::string> allowed_hosts;
  CLI::App app("A durable server that AWS clients use as SQS, built around dead-letter queues.", "nixie");
  app.get_formatter()->column_width(36);
  app.set_version_flag("--version", "nixie " NIXIE_VERSION);
  app.add_option("--listen", listen, "A loopback address; port 0 takes any free one")
      ->option_text("HOST:PORT")
      ->envname("NIXIE_LISTEN");
  auto* data = app.add_option("--data", options.data, "The data folder (default: $XDG_DATA_HOME/nixie)")
                   ->option_text("DIR")
                   ->envname("NIXIE_DATA");
  app.add_flag("--ephemeral", options.ephemeral, "Keep everything in memory, and serve /_nixie/reset and /_nixie/clock")
      ->envname("NIXIE_EPHEMERAL");
  app.add_flag("--strict", options.strict,
               "Refuse what AWS refuses: dots in names, a second purge or a reused name within 60 s")
      ->envname("NIXIE_STRICT");
  app.add_option("--public-url", public_url, "The start of the queue URLs that the server hands out")
      ->option_text("URL")
      ->envname("NIXIE_PUBLIC_URL");
  app.add_option("--allow-host", allowed_hosts, "Another Host name to answer to; repeat it, or use commas")
      ->option_text("NAME")
      ->delimiter(',')
      ->envname("NIXIE_ALLOW_HOST");
  auto* smtp =
      app.add_option("--smtp-url", options.smtp_url, "The mail server for e-mail subscriptions: smtp:// or smtps://")
          ->option_text("URL")
          ->envname("NIXIE_SMTP_URL");
  auto* sender = app.add_option("--mail-from", options.mail_from, "The sender of that e-mail")
                     ->option_text("ADDRESS")
                     ->envname("NIXIE_MAIL_FROM");
  smtp->needs(sender);
  sender->needs(smtp);
  app.add_flag("--functions", options.functions, "Run uploaded Lambda code, as this user and with no sandbox")
      ->envname("NIXIE_FUNCTIONS");
  app.add_flag("--demo", options.demo, "Start in memory, holding an incident to try dlq on")->envname("NIXIE_DEMO");
  app.footer(
      "The default address is 127.0.0.1:4566. Each option is also a variable: NIXIE_LISTEN, NIXIE_PUBLIC_URL,\n"
      "NIXIE_EPHEMERAL=true and so on.");
  try {
    app.parse(argc, argv);
    options.address = loopback_address(listen);
    auto site = api::Site::make(public_url, allowed_hosts);
    if (!site) throw CLI::ValidationError(site.error().message);
    options.site = std::move(*site);
    options.ephemeral |= options.demo;
    if (data->count() > 0 && options.data.empty()) throw CLI::ValidationError("--data", "the folder's name is empty");
    if (options.ephemeral && !options.data.empty()) {
      throw CLI::ValidationError("--data (NIXIE_DATA)",
                                 "cannot be used with --ephemeral or --demo, which store nothing");
    }
  } catch (const CLI::ParseError& error) {
    return std::unexpected(app.exit(error) == 0 ? 0 : 2);
  }
  return options;
}

}  // namespace nixie
