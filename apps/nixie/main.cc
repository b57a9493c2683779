#include <csignal>
#include <cstdio>
#include <filesystem>

#include <sys/stat.h>

#include "base/text.h"
#include "demo/incident.h"
#include "node.h"
#include "options.h"
#include "storage/backups.h"

namespace nixie {
namespace {

// The dlq beside this program, as a shell takes it.
std::string dlq_command() {
  std::error_code ignored;
  return shell_word(std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("dlq").native());
}

Fallible<> run_server(const Options& options) {
  // Blocked before any thread starts, so that they all inherit it and the signals wait for sigwait.
  sigset_t signals{};
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  if (!options.keys.empty() || !options.tls_cert.empty()) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const auto started = Node::start(options);
  NIXIE_TRY(started);
  Node& node = **started;
  fmt::print("nixie {} listening on {}\ndata: {}\n", NIXIE_VERSION, node.url(), printable(node.data_place()));
  if (options.demo) fmt::print("{}", demo::introduction(dlq_command(), node.url()));
  (void)std::fflush(stdout);

  for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) node.reload();
  node.drain();
  return {};
}

Fallible<> run(const Options& options) {
  umask(077);  // messages are private to the server's user
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGXFSZ, SIG_IGN);
  if (options.command == Options::Command::backup) return storage::back_up(options.store, options.backup_file);
  if (options.command == Options::Command::serve) return run_server(options);
  return storage::restore(options.store, options.backup_file, options.backup_key_file);
}

}  // namespace
}  // namespace nixie

int main(int argc, char** argv) {
  const auto options = nixie::parse_options(argc, argv);
  if (!options) return options.error();
  const auto outcome = nixie::run(*options);
  if (!outcome) fmt::print(stderr, "nixie: {}\n", nixie::printable(outcome.error().message));
  return outcome ? 0 : 1;
}
