#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "aws/arn.h"
#include "client/connection.h"

// Lambda's actions. Those with a handler return at once; the others wait for the reply.
namespace nixie::client {

struct Function {
  std::string arn;
  std::chrono::seconds timeout{};
  std::string dlq;  // the ARN of a queue or topic; empty if it has none
};

struct FailureDestination {
  std::string function;  // an ARN, with its version or alias
  std::string destination;
};

struct Trigger {
  std::string source;  // ARNs
  std::string function;
};

struct Invocation {
  std::string request_id;

  // Of one that was waited for.
  std::string error;  // empty if it succeeded
  std::string response;
  std::string log;
};

// A function's ARN without its version or alias. Any other ARN stays as it is.
[[nodiscard]] std::string_view unqualified(std::string_view arn);

// `name` is a name or an ARN, with or without a version or alias.
[[nodiscard]] Called<Function> describe_function(Connection& connection, const std::string& region,
                                                 const std::string& name);

// Each as of $LATEST.
[[nodiscard]] Called<std::vector<Function>> list_functions(Connection& connection, const std::string& region);

// Those of all the functions' versions and aliases. It takes a call for each function.
[[nodiscard]] Called<std::vector<FailureDestination>> list_failure_destinations(Connection& connection,
                                                                                const std::string& region,
                                                                                const std::vector<Function>& functions);

[[nodiscard]] Called<std::vector<Trigger>> list_triggers(Connection& connection, const std::string& region);

// With `wait` the reply comes once the function has run, and otherwise once the event is queued. Never repeated.
void invoke(Connection& connection, const aws::Arn& function, std::string event, bool wait,
            Handler<Invocation> handler);

}  // namespace nixie::client
