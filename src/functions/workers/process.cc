#include "functions/workers/process.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

namespace nixie::functions {
namespace {

using Descriptor = boost::asio::posix::basic_stream_descriptor<boost::asio::io_context::executor_type>;

struct Pipe {
  Pipe() { (void)!pipe2(ends.data(), O_CLOEXEC); }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends) {
      if (end >= 0) close(end);
    }
  }

  std::array<int, 2> ends{-1, -1};
};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

struct Birth {
  char* const* arguments;
  char* const* environment;
  const char* folder;
  int output;
  std::array<int, 2> lifeline;
  volatile int error = 0;
};

// The server keeps both ends of the lifeline. When either closes, as they do even at kill -9, the kernel sends the
// signal of the other end to its owner, which is the child's whole group. PR_SET_PDEATHSIG would miss grandchildren,
// and posix_spawn would leave a moment in which the child runs untied.
[[noreturn]] void become_child(Birth& birth) {
  bool ready = setsid() > 0 && chdir(birth.folder) == 0 && dup2(birth.output, 1) == 1 && dup2(birth.output, 2) == 2 &&
               dup2(open("/dev/null", O_RDONLY), 0) == 0;
  for (const int end : birth.lifeline) {
    ready = ready && fcntl(end, F_SETOWN, -getpid()) == 0 && fcntl(end, F_SETSIG, SIGKILL) == 0 &&
            fcntl(end, F_SETFL, O_ASYNC) == 0;
  }
  if (ready) {
    for (int number = 1; number < SIGRTMIN; ++number) (void)std::signal(number, SIG_DFL);
    const sigset_t none{};
    sigprocmask(SIG_SETMASK, &none, nullptr);
    closefrom(3);
    execve(birth.arguments[0], birth.arguments, birth.environment);
  }
  birth.error = errno;
  _exit(127);
}

// Returns once the child has executed its program, or has set the error.
[[gnu::noinline]] pid_t give_birth(Birth& birth) {
  // NOLINTNEXTLINE(bugprone-unsafe-functions): fork would copy the page tables of the whole server.
  const pid_t pid = vfork();
  if (pid == 0) become_child(birth);
  if (pid < 0) birth.error = errno;
  return pid;
}

class ChildProcess final : public Process, public std::enable_shared_from_this<ChildProcess> {
 public:
  ChildProcess(http::EventLoop& loop, Listener listener)
      : listener_(std::move(listener)), output_(loop.context()), exit_(loop.context()) {}

  ~ChildProcess() override { reap(); }

  Fallible<> launch(Command& command) {
    Pipe output;
    if (output.ends[0] < 0 || lifeline_.ends[0] < 0) return failure("{}", std::strerror(errno));
    const std::vector<char*> arguments = pointers_to(command.arguments);
    const std::vector<char*> environment = pointers_to(command.environment);
    Birth birth{arguments.data(), environment.data(), command.folder.c_str(), output.ends[1], lifeline_.ends};
    pid_ = give_birth(birth);
    if (birth.error != 0) return failure("{}", std::strerror(birth.error));
    const auto exit = static_cast<int>(syscall(SYS_pidfd_open, pid_, 0));
    if (exit < 0) return failure("pidfd_open: {}", std::strerror(errno));

    exit_.assign(exit);
    output_.assign(std::exchange(output.ends[0], -1));
    output_.non_blocking(true);
    when_readable(exit_, &ChildProcess::on_exit);
    when_readable(output_, &ChildProcess::on_output);
    return {};
  }

  // Until the child is reaped, no other group can have its number.
  void kill() override {
    if (pid_ > 0) ::kill(-pid_, SIGKILL);
  }

  // One read empties a pipe, and a child that never stops writing cannot keep the loop.
  void read_output() override {
    static thread_local std::array<char, 64 << 10> bytes;
    if (!output_.is_open()) return;
    const ssize_t size = read(output_.native_handle(), bytes.data(), bytes.size());
    if (size > 0) listener_.output({bytes.data(), static_cast<std::size_t>(size)});
    if (size == 0) output_.close();
  }

  [[nodiscard]] std::size_t megabytes(std::string_view figure) const override {
    std::ifstream status(fmt::format("/proc/{}/status", pid_));
    std::string word;
    while (status >> word && !word.starts_with(figure)) {
    }
    std::size_t kilobytes = 0;
    status >> kilobytes;
    return kilobytes / 1024;
  }

 private:
  void when_readable(Descriptor& descriptor, void (ChildProcess::*then)()) {
    descriptor.async_wait(Descriptor::wait_read, [self = weak_from_this(), then](boost::system::error_code error) {
      if (const auto alive = self.lock(); alive && !error) (*alive.*then)();
    });
  }

  void on_output() {
    read_output();
    if (output_.is_open()) when_readable(output_, &ChildProcess::on_output);
  }

  void on_exit() {
    const int status = reap();
    read_output();
    output_.close();
    listener_.ended(WIFSIGNALED(status) ? "signal: " + to_lower(strsignal(WTERMSIG(status)))
                                        : fmt::format("exit status {}", WEXITSTATUS(status)));
  }

  int reap() {
    int status = 0;
    kill();
    if (pid_ > 0) waitpid(std::exchange(pid_, 0), &status, 0);
    return status;
  }

  Listener listener_;
  Pipe lifeline_;
  Descriptor output_;
  Descriptor exit_;
  pid_t pid_ = 0;
};

}  // namespace

Fallible<std::shared_ptr<Process>> Process::start(http::EventLoop& loop, Command command, Listener listener) {
  auto process = std::make_shared<ChildProcess>(loop, std::move(listener));
  NIXIE_TRY(process->launch(command));
  return process;
}

}  // namespace nixie::functions
