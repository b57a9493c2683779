#include "options.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <boost/url/parse.hpp>

#include "base/text.h"

namespace nixie {
namespace {

// Flags that become something else before they are options.
struct Typed {
  std::string listen = "127.0.0.1:4566";
  std::string public_url;
  std::vector<std::string> allowed_hosts;
};

std::string variable_of(std::string_view flag) {
  std::string name = "NIXIE";
  for (const char c : flag.substr(1)) name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return name;
}

// An empty value is refused: `--keys "$UNSET"` must not mean no keys.
CLI::Option* add_value(CLI::App& app, const std::string& flag, const char* form, auto& value, const char* help) {
  const auto not_empty = [](const std::string& text) { return text.empty() ? "the value is empty" : ""; };
  return app.add_option(flag, value, help)->option_text(form)->envname(variable_of(flag))->check(not_empty);
}

void add_switch(CLI::App& app, const std::string& flag, bool& value, const char* help) {
  app.add_flag(flag, value, help)->envname(variable_of(flag));
}

void add_together(CLI::Option* one, CLI::Option* other) {
  one->needs(other);
  other->needs(one);
}

void add_store_flags(CLI::App& app, storage::Options& store, bool with_key) {
  add_value(app, "--data", "DIR", store.data, "The data folder (default: $XDG_DATA_HOME/nixie)");
  const auto is_postgres = [](const std::string& url) {
    return url.starts_with("postgresql://") || url.starts_with("postgres://") ? "" : "it must start with postgresql://";
  };
  add_value(app, "--store", "URL", store.database, "Keep the data in PostgreSQL, which other nodes may share")
      ->check(is_postgres);
  if (with_key) {
    add_value(app, "--encryption-key-file", "FILE", store.encryption_key_file,
              "Encrypt what is stored, with the 64 hex digits in this file");
  }
}

void add_server_flags(CLI::App& app, Options& options, Typed& typed) {
  add_value(app, "--listen", "HOST:PORT", typed.listen, "Default 127.0.0.1:4566; port 0 takes any free one");
  add_store_flags(app, options.store, true);
  add_value(app, "--advertise", "URL", options.advertise, "At which other nodes reach this one; default: --listen");
  // For running the end-to-end tests on a cluster.
  app.add_flag("--test-controls", options.test_controls)->group("");
  add_switch(app, "--ephemeral", options.store.ephemeral,
             "Keep everything in memory, and serve /_nixie/reset and /_nixie/clock");
  add_switch(app, "--demo", options.demo, "Start in memory, holding an incident to try dlq on");
  add_switch(app, "--strict", options.strict,
             "Refuse what AWS refuses: dots in names, a second purge or a reused name within 60 s");
  add_value(app, "--resources", "FILE", options.resources, "Declare queues, topics, alarms and functions from YAML");
  add_switch(app, "--functions", options.functions, "Run uploaded Lambda code, as this user and with no sandbox");
  auto* smtp = add_value(app, "--smtp-url", "URL", options.smtp_url,
                         "The mail server for e-mail subscriptions: smtp:// or smtps://");
  add_together(smtp, add_value(app, "--mail-from", "ADDRESS", options.mail_from, "The sender of that e-mail"));

  add_value(app, "--keys", "FILE", options.keys, "Serve only requests signed with a key of this YAML file");
  add_switch(app, "--no-auth", options.no_auth, "Let anybody who can reach the address do anything");
  auto* cert = add_value(app, "--tls-cert", "FILE", options.tls_cert, "Serve HTTPS, with this PEM certificate chain");
  add_together(cert, add_value(app, "--tls-key", "FILE", options.tls_key, "Its private key"));
  add_value(app, "--audit-log", "FILE", options.audit_log,
            "Default: audit.log in the data folder; with --store, standard error");
  add_value(app, "--public-url", "URL", typed.public_url, "The start of the queue URLs that the server hands out");
  add_value(app, "--allow-host", "NAME", typed.allowed_hosts,
            "Another Host name to answer to; repeat it, or use commas")
      ->delimiter(',');
  add_value(app, "--max-connections", "N", options.max_connections, "Default 50000")->check(CLI::Range(1, 1'000'000));
  add_value(app, "--max-buffered-mib", "N", options.max_buffered_mib, "Of large requests and replies; default 1024")
      ->check(CLI::Range(16, 1 << 20));
}

// Passing over an empty one would start a server that is open, in the clear, or on other data.
void refuse_empty_variables(const CLI::App& app) {
  for (const char* flag : {"--data", "--store", "--encryption-key-file", "--keys", "--tls-cert", "--tls-key"}) {
    const CLI::Option* option = app.get_option_no_throw(flag);
    if (option != nullptr && option->empty() && std::getenv(variable_of(flag).c_str()) != nullptr)
      throw CLI::ValidationError(variable_of(flag), "it is set, but empty");
  }
}

// Of --data and --store, a flag wins over the other's variable.
void choose_store(storage::Options& store) {
  for (const auto& [flag, value] : {std::pair("--data (NIXIE_DATA)", store.data),
                                    {"--store", store.database},
                                    {"--encryption-key-file", store.encryption_key_file}}) {
    if (store.ephemeral && !value.empty())
      throw CLI::ValidationError(flag, "cannot be used with --ephemeral or --demo, which store nothing");
  }
  if (store.data.empty() || store.database.empty()) return;
  const auto is_inherited = [](const char* name, const std::string& value) {
    const char* inherited = std::getenv(name);
    return inherited != nullptr && value == inherited;
  };
  const bool inherited_data = is_inherited("NIXIE_DATA", store.data);
  if (inherited_data == is_inherited("NIXIE_STORE", store.database))
    throw CLI::ValidationError("--data (NIXIE_DATA)", "cannot be used with --store (NIXIE_STORE)");
  (inherited_data ? store.data : store.database).clear();
}

void check_advertised(const Options& options) {
  const std::string_view scheme = options.tls_cert.empty() ? "http" : "https";
  if (options.advertise.empty() && options.address.ip != "0.0.0.0" && options.address.ip != "::") return;
  const auto url = boost::urls::parse_absolute_uri(options.advertise);
  if (url && url->scheme() == scheme && !url->encoded_host().empty() && url->encoded_path().size() <= 1 &&
      !url->has_userinfo() && !url->has_query()) {
    return;
  }
  throw CLI::ValidationError("--advertise",
                             fmt::format("give this node's own URL, such as {}://10.0.0.5:4566", scheme));
}

void finish_server_options(Options& options, const Typed& typed) {
  const auto address = http::Address::parse(typed.listen);
  if (!address) throw CLI::ValidationError("--listen", printable(address.error().message));
  options.address = *address;
  auto site = api::Site::make(typed.public_url, typed.allowed_hosts);
  if (!site) throw CLI::ValidationError(site.error().message);
  options.site = std::move(*site);

  if (options.no_auth && !options.keys.empty()) throw CLI::ValidationError("--no-auth", "cannot be used with --keys");
  if (options.no_auth || !options.keys.empty()) {
    options.site.open_to_any_host(options.no_auth ? api::Site::AnyHost::but_in_browsers : api::Site::AnyHost::always);
  } else if (!address->loopback) {
    throw CLI::ValidationError("--listen", address->text() +
                                               " is not a loopback address. Give --keys FILE, or --no-auth to let "
                                               "anybody who can reach it do anything.");
  }
  options.test_controls |= options.store.ephemeral;
  if (!options.store.database.empty()) return check_advertised(options);
  if (!options.advertise.empty()) throw CLI::ValidationError("--advertise", "it requires --store");
}

}  // namespace

std::expected<Options, int> parse_options(int argc, char** argv) {
  Options options;
  Typed typed;
  CLI::App app("A durable server that AWS clients use as SQS, built around dead-letter queues.", "nixie");
  app.get_formatter()->column_width(36);
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first == "backup") {
    options.command = Options::Command::backup;
    app.name("nixie backup")
        ->description("Writes all data to a new file, as it is at one moment. The server may be running.");
    add_store_flags(app, options.store, false);
  } else if (first == "restore") {
    options.command = Options::Command::restore;
    app.name("nixie restore")->description("Fills a new store from a backup.");
    add_store_flags(app, options.store, true);
    add_value(app, "--backup-key-file", "FILE", options.backup_key_file, "The backup's key, if it is to change");
  } else {
    app.set_version_flag("--version", "nixie " NIXIE_VERSION);
    add_server_flags(app, options, typed);
    app.footer(
        "Each option is also a variable: NIXIE_LISTEN, NIXIE_PUBLIC_URL, NIXIE_EPHEMERAL=true and so on.\n"
        "See also: nixie backup --help, nixie restore --help.");
  }
  const bool serves = options.command == Options::Command::serve;
  if (!serves) app.add_option("FILE", options.backup_file, "The backup")->required();
  try {
    app.parse(serves ? argc : argc - 1, serves ? argv : argv + 1);
    refuse_empty_variables(app);
    options.store.ephemeral |= options.demo;
    choose_store(options.store);
    if (serves) finish_server_options(options, typed);
  } catch (const CLI::ParseError& error) {
    return std::unexpected(app.exit(error) == 0 ? 0 : 2);
  }
  return options;
}

}  // namespace nixie
