#pragma once

#include <source_location>
#include <string>
#include <tuple>
#include <vector>

#include "base/pack.h"
#include "shard/caller.h"

// Work for a shard that may be on another machine. A closure cannot go there, so the work is a plain function,
//
//   queue::Outcome<Answer> look_up(queue::Catalog& catalog, queue::Turn& turn, const Arguments&... arguments);
//
// whose arguments and answer are values that base/pack.h takes. It is run as any job is. If the answer has a member
// `Next next`, that says what the job wants after the run.
//
//   auto asked = ask_owner<look_up>(call, name, arguments...);
//   const aws::Result<Answer> answer = co_await asked;
namespace nixie::shard {

using PackedQuestion = Reply<std::string> (*)(Caller& caller, Shard& shard, std::string arguments);

// Makes a question known by its name, and gives the number by which machines ask it.
[[nodiscard]] std::uint64_t enrol_question(std::string_view name, PackedQuestion question);

// Null if there is none.
[[nodiscard]] PackedQuestion find_question(std::uint64_t number);

// Has the shard's owner answer, wherever it is.
Reply<std::string> relay(Caller& caller, Shard& shard, std::uint64_t number, std::string arguments);

template <auto Function, class Signature = decltype(Function)>
struct Question;

template <auto Function, class Result, class... Parameters>
struct Question<Function, queue::Outcome<Result> (*)(queue::Catalog&, queue::Turn&, Parameters...)> {
  using Answer = Result;
  using Arguments = std::tuple<std::remove_cvref_t<Parameters>...>;

  static Reply<Answer> here(Caller& caller, Shard& shard, const Arguments& arguments) {
    std::optional<Answer> answer;
    auto visit = caller.on_shard(shard, [&](queue::Catalog& catalog, queue::Turn& turn) -> Step {
      auto outcome = std::apply([&](const auto&... each) { return Function(catalog, turn, each...); }, arguments);
      NIXIE_TRY(outcome);
      answer.emplace(std::move(*outcome));
      if constexpr (requires { Next(answer->next); }) return answer->next;
      return {};
    });
    NIXIE_CO_TRY(co_await visit);
    co_return std::move(*answer);
  }

  static Reply<std::string> for_peer(Caller& caller, Shard& shard, std::string bytes) {
    const auto arguments = unpacked<Arguments>(bytes);
    auto asked = here(caller, shard, arguments);
    auto answer = co_await asked;
    NIXIE_CO_TRY(answer);
    co_return packed(*answer);
  }

  static Reply<Answer> anywhere(Caller& caller, Shard& shard, Arguments arguments) {
    auto asked = here(caller, shard, arguments);
    auto answer = co_await asked;
    if (answer || answer.error().code != aws::Code::not_owner) co_return answer;
    auto relayed = relay(caller, shard, number, packed(arguments));
    auto bytes = co_await relayed;
    NIXIE_CO_TRY(bytes);
    co_return unpacked<Answer>(*bytes);
  }

  static Reply<std::vector<Answer>> everywhere(Caller& caller, Arguments arguments) {
    std::vector<Answer> answers;
    for (const auto& shard : caller.shards) {
      auto asked = anywhere(caller, *shard, arguments);
      auto answer = co_await asked;
      NIXIE_CO_TRY(answer);
      answers.push_back(std::move(*answer));
    }
    co_return answers;
  }

  static const char* name() { return std::source_location::current().function_name(); }
  static inline const std::uint64_t number = enrol_question(name(), for_peer);
};

template <auto Function>
auto ask(Caller& caller, Shard& shard, auto&&... arguments) {
  return Question<Function>::anywhere(caller, shard, {std::forward<decltype(arguments)>(arguments)...});
}

template <auto Function>
auto ask_owner(Caller& caller, const queue::QueueName& name, auto&&... arguments) {
  return ask<Function>(caller, caller.owner_of(name), std::forward<decltype(arguments)>(arguments)...);
}

// One after another. The answer is a vector with one for each shard.
template <auto Function>
auto ask_every_shard(Caller& caller, auto&&... arguments) {
  return Question<Function>::everywhere(caller, {std::forward<decltype(arguments)>(arguments)...});
}

}  // namespace nixie::shard
