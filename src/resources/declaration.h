#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include "base/result.h"

// What a resource file says, in the words of AWS's requests.
namespace nixie::resources {

namespace json = boost::json;

// Whether its values are allowed is for the actions to judge.
struct Resource {
  std::string name;
  std::string arn;        // for a subscription or a trigger, any text that tells it from the others
  json::object settings;  // attributes, or the members of the action that creates it
  json::object tags;

  std::string title;  // for messages
  int line = 0;
  std::map<std::string, int> lines;  // of each setting, by AWS's name for it

  // At the line of the setting that `problem` names, or else at the resource's own.
  [[nodiscard]] std::unexpected<Failure> mistake(std::string_view problem) const;
};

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
