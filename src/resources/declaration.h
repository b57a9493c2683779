#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/result.h"
#include "resources/resource.h"

// What a resource file says, in the words of AWS's requests.
namespace nixie::resources {

struct Subscription : Resource {
  std::string topic_arn;
  std::string protocol;
  std::string endpoint;
};

struct Function : Resource {
  std::string zip;
  json::object event_policy;
  json::object concurrency;
};

struct Trigger : Resource {
  std::string queue_arn;
  std::string function_arn;
};

// One YAML document. Every name that it refers to is declared in it.
struct Declaration {
  std::string region;
  std::vector<Resource> queues;
  std::vector<Resource> topics;
  std::vector<Function> functions;
  std::vector<Subscription> subscriptions;
  std::vector<Trigger> triggers;
  std::vector<Resource> alarms;
};

// Functions' code is read too, from paths relative to `folder`. Errors start with the line.
[[nodiscard]] Fallible<std::vector<Declaration>> read_declarations(const std::string& yaml,
                                                                   const std::filesystem::path& folder);

}  // namespace nixie::resources
