#pragma once

#include <string_view>

namespace nixie::access {

// What a policy is asked about.
struct Attempt {
  std::string_view principal;  // an ARN
  std::string_view account;
  std::string_view action;
  std::string_view also_known_as;  // another name that grants or denies the action; may be empty
  std::string_view resource;
  std::string_view region;
  std::string_view address;  // the client's
  bool secure = false;
};

}  // namespace nixie::access
