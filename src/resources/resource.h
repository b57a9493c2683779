#pragma once

#include <map>
#include <string>

#include <boost/json/object.hpp>

#include "base/result.h"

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

// What a JSON Pointer finds, or else null.
[[nodiscard]] json::value value_at(const json::value& root, std::string_view pointer);

}  // namespace nixie::resources
