#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "http/event_loop.h"

namespace nixie::functions {

struct Command {
  std::vector<std::string> arguments;    // the first is the program's path
  std::vector<std::string> environment;  // NAME=value: all that it gets
  std::string folder;
};

// A child in a process group of its own, with no descriptor of the server's. The whole group is killed when the child
// ends, when this is destroyed, and when the server ends in any way. Used only on its loop.
class Process {
 public:
  struct Listener {
    std::function<void(std::string_view bytes)> output;  // standard output and standard error
    std::function<void(std::string_view how)> ended;     // "exit status 3" or "signal: killed"
  };

  [[nodiscard]] static Fallible<std::shared_ptr<Process>> start(http::EventLoop& loop, Command command,
                                                                Listener listener);
  virtual ~Process() = default;

  // `ended` follows.
  virtual void kill() = 0;

  // Passes on what has been written so far.
  virtual void read_output() = 0;

  // A figure of /proc/PID/status, such as "VmHWM"; zero if there is none.
  [[nodiscard]] virtual std::size_t megabytes(std::string_view figure) const = 0;
};

}  // namespace nixie::functions
