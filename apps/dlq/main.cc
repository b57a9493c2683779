#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "command_line.h"
#include "commands.h"
#include "completion.h"

namespace nixie::dlq {
namespace {

template <class T>
Refusable<T> as_usage(Fallible<T> result) {
  if (!result) return std::unexpected(redrive::Refusal(result.error(), true));
  return result;
}

Refusable<Status> dispatch(const Options& options) {
  switch (options.command) {
    case Command::ls:
      return list_dlqs(options);
    case Command::doctor:
      return doctor(options);
    case Command::setup:
      return set_up(options);
    case Command::why:
      return why(options);
    case Command::redrive:
    case Command::restore:
      return send(options);
    case Command::drain:
      return drain(options);
    case Command::replay:
      return replay(options);
    case Command::show:
      return show(options);
    case Command::bare:        // has become one of the others
    case Command::completion:  // needs no options
      break;
  }
  std::unreachable();
}

Refusable<Status> run(int argc, const char* const* argv) {
  auto parsed = as_usage(parse_command_line(argc, argv));
  NIXIE_TRY(parsed);
  if (!*parsed) return Status::done;
  Arguments& arguments = **parsed;
  if (arguments.command == Command::completion) {
    const std::string script = completion_script(arguments.get("target"));
    if (script.empty()) return redrive::misuse("name a shell: bash, zsh or fish");
    NIXIE_TRY(print(script));
    return Status::done;
  }
  NIXIE_TRY(as_usage(add_defaults(arguments)));
  auto options = as_usage(check_arguments(arguments));
  NIXIE_TRY(options);
  return dispatch(*options);
}

}  // namespace
}  // namespace nixie::dlq

int main(int argc, char** argv) {
  using namespace nixie::dlq;
  // If a standard stream is closed, a journal must not get its number and be printed into.
  for (int descriptor = 0; (descriptor = open("/dev/null", O_RDONLY)) >= 0;) {
    if (descriptor > STDERR_FILENO && close(descriptor) == 0) break;
  }
  const Refusable<Status> status = run(argc, argv);
  if (status) return std::to_underlying(*status);
  note("dlq: " + status.error().message, Style::red);
  if (status.error().usage) note("`dlq --help` has the commands and examples", Style::dim);
  return std::to_underlying(status.error().usage ? Status::usage : Status::error);
}
