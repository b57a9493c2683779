#include "terminal.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "format.h"
#include "redrive/wording.h"

namespace nixie::dlq {
namespace {

using namespace std::chrono_literals;
using client::Clock;

volatile std::sig_atomic_t interrupt_seen = 0;

struct {
  client::Instant drawn;
  std::uint64_t done = 0;
  double rate = 0;
  bool visible = false;
} progress;

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && client::process_environment("TERM") != "dumb";
}

std::string paint(int descriptor, std::string_view text, Style style) {
  constexpr std::array codes{0, 1, 2, 31, 32, 33, 36};
  if (style == Style::plain || !is_terminal(descriptor) || !client::process_environment("NO_COLOR").empty()) {
    return printable(text);
  }
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(std::to_underlying(style)), printable(text));
}

void write_error_stream(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

std::string progress_text(std::uint64_t done, std::uint64_t total) {
  const std::string rate = grouped(static_cast<std::uint64_t>(progress.rate)) + "/s";
  if (total < done || total == 0) return fmt::format("{}  {}", grouped(done), rate);
  const Duration left(
      static_cast<std::int64_t>(static_cast<double>(total - done) * 1000 / std::max(progress.rate, 0.1)));
  return fmt::format("{} of {}  {}{}", grouped(done), grouped(total), rate,
                     progress.rate < 0.1 ? "" : fmt::format("  {} left", redrive::describe_duration(left)));
}

}  // namespace

std::string styled(std::string_view text, Style style) {
  return paint(STDOUT_FILENO, text, style);
}

Fallible<> print(std::string_view text) {
  if (progress.visible && isatty(STDOUT_FILENO) != 0) clear_progress();
  errno = 0;
  Fallible<> written = File::standard_output().write(text);
  if (!written && errno == EPIPE) interrupt_seen = 1;
  return written;
}

Fallible<> print_json(std::string json) {
  return print(client::safe_for_terminal(std::move(json)) + '\n');
}

void note(std::string_view text, Style style) {
  clear_progress();
  write_error_stream(paint(STDERR_FILENO, text, style) + '\n');
}

void show_progress(std::uint64_t done, std::uint64_t total) {
  static const bool terminal = is_terminal(STDERR_FILENO);
  const client::Instant now = Clock::now();
  if (progress.drawn == client::Instant() || done < progress.done)
    progress = {.drawn = now, .visible = progress.visible};
  if (now - progress.drawn < (terminal ? 200ms : 10s)) return;
  const double latest =
      static_cast<double>(done - progress.done) / std::chrono::duration<double>(now - progress.drawn).count();
  progress.rate = terminal && progress.done > 0 ? progress.rate * 0.8 + latest * 0.2 : latest;
  progress.drawn = now;
  progress.done = done;
  std::string line = progress_text(done, total);
  if (!terminal) return note(line);

  constexpr std::uint64_t width = 24;
  const std::uint64_t filled = total == 0 ? 0 : std::min(done, total) * width / total;
  if (total > 0) line = fmt::format("[{}{}] {}", std::string(filled, '#'), std::string(width - filled, '.'), line);
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1) line = line.substr(0, window.ws_col - 1);
  write_error_stream("\r" + line + "\x1b[K");
  progress.visible = true;
}

void clear_progress() {
  if (std::exchange(progress.visible, false)) write_error_stream("\r\x1b[K");
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupt_seen = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    sigaction(signal, &action, &before);
    if (signal == SIGHUP && before.sa_handler == SIG_IGN) sigaction(signal, &before, nullptr);  // under nohup
  }
  std::signal(SIGPIPE, SIG_IGN);
}

bool interrupted() {
  return interrupt_seen != 0;
}

}  // namespace nixie::dlq
