#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace nixie::access {
struct Key;
}

namespace nixie::api {

// Leave to do one thing to one resource, in IAM's terms.
struct Right {
  std::string action;
  std::string resource;
  std::string_view also_known_as;  // the SQS right that stands for one of Nixie's own
};

// Who makes a request, and what for.
struct Intent {
  std::shared_ptr<const access::Key> key;  // null if it needs no rights: there are no keys, or the server made it
  std::string action;                      // as the audit log names it; empty for routine work
  std::vector<Right> rights;               // that it needs, whatever else its action turns out to require
};

}  // namespace nixie::api
