#include <csignal>
#include <cstdio>
#include <filesystem>

#include <sys/stat.h>

#include "base/text.h"
#include "demo/incident.h"
#include "node.h"
#include "options.h"

namespace nixie {
namespace {

// The dlq beside this program, as a shell takes it.
std::string dlq_command() {
  std::error_code ignored;
  const std::string path = std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("dlq");
  if (is_alphanumeric_or(path, "/._-")) return path;
  std::string quoted = "'";
  for (const char c : path) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

Fallible<> run(const Options& options) {
  umask(077);  // messages are private to the server's user
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGXFSZ, SIG_IGN);
  // Blocked before any thread starts, so that they all inherit it and the signals wait for sigwait.
  sigset_t stop_signals{};
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  const auto started = Node::start(options);
  NIXIE_TRY(started);
  Node& node = **started;
  node.serve();
  fmt::print("nixie {} listening on {}\ndata: {}\n", NIXIE_VERSION, node.url(),
             options.ephemeral ? "in memory only" : printable(node.data_folder()));
  if (options.demo) fmt::print("{}", demo::introduction(dlq_command(), node.url()));
  (void)std::fflush(stdout);

  int signal = 0;
  sigwait(&stop_signals, &signal);
  node.drain();
  return {};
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
