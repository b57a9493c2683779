#pragma once

#include <map>
#include <string>
#include <string_view>

#include "api/call.h"
#include "api/rights.h"
#include "aws/decode.h"
#include "aws/encode.h"

namespace nixie::api {

// The reply of an action that returns nothing.
struct Nothing {
  void describe(auto& /*field*/) {}
};

struct ActionEntry {
  // Reads `request` before it first suspends, checks the call's declared rights, and on success writes the reply as
  // `result`.
  Reply<> (*perform)(Call& call, const aws::Node& request, aws::UnknownMembers unknown, aws::Writer& writer,
                     aws::Name result);
  bool returns_nothing;
  std::string_view name;
};

// One service's actions, by name. Each is a coroutine from a request struct to a reply struct (see aws/wire.h).
class Actions {
 public:
  using Entry = ActionEntry;

  template <auto Action>
  void add(std::string_view name) {
    entries_.emplace(name, entry_for<Action>(Action)).first->second.name = name;
  }

  [[nodiscard]] const Entry* find(std::string_view name) const {
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] const std::map<std::string_view, Entry>& all() const { return entries_; }

 private:
  template <auto Action, class Request>
  static Reply<> perform(Call& call, const aws::Node& node, aws::UnknownMembers unknown, aws::Writer& writer,
                         aws::Name result) {
    auto request = aws::Decoder(unknown).decode<Request>(node);
    NIXIE_CO_TRY(request);
    if (call.intent.key) {
      auto allowed = require_declared(call);
      NIXIE_CO_TRY(co_await allowed);
    }
    auto action = Action(call, *request);
    auto reply = co_await action;
    NIXIE_CO_TRY(reply);
    aws::encode(writer, result, *reply);
    co_return {};
  }

  template <auto Action, class Request, class Answer>
  static Entry entry_for(Reply<Answer> (* /*action*/)(Call&, Request&)) {
    return {perform<Action, Request>, std::is_same_v<Answer, Nothing>};
  }

  std::map<std::string_view, Entry> entries_;
};

}  // namespace nixie::api
