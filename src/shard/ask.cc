#include "shard/ask.h"

#include <unordered_map>

#include "base/digest.h"
#include "base/log.h"
#include "shard/shard.h"

namespace nixie::shard {
namespace {

// Filled before main starts.
std::unordered_map<std::uint64_t, PackedQuestion>& questions() {
  static std::unordered_map<std::uint64_t, PackedQuestion> all;
  return all;
}

}  // namespace

std::uint64_t enrol_question(std::string_view name, PackedQuestion question) {
  const std::uint64_t number = hash64(name);
  invariant(questions().emplace(number, question).second);
  return number;
}

PackedQuestion find_question(std::uint64_t number) {
  const auto found = questions().find(number);
  return found == questions().end() ? nullptr : found->second;
}

Reply<std::string> relay(Caller& caller, Shard& shard, std::uint64_t number, std::string arguments) {
  return shard.environment().relay(caller, number, std::move(arguments));
}

}  // namespace nixie::shard
