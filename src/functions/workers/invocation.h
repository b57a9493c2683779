#pragma once

#include <functional>
#include <string>

#include "functions/function.h"
#include "functions/payloads.h"

namespace nixie::functions {

struct Invocation {
  FunctionPointer function;
  VersionPointer version;
  std::string qualifier;  // that it was invoked by
  std::string request_id;
  std::string payload;
  std::string client_context;  // JSON on one line, or empty
  bool wants_log = false;

  // Exactly once, on the workers' loop, and never before the call that took the invocation has returned.
  std::move_only_function<void(Completion)> done;
};

// Among the calls between nodes, the number of one that asks for an invocation.
inline constexpr std::uint64_t invocation_question = 1;

}  // namespace nixie::functions
