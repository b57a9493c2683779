#include "redrive/replay_schedule.h"

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"

namespace nixie::redrive {
namespace {

auto find_counter(auto& message) {
  return std::ranges::find(message.attributes, ReplaySchedule::counter, &aws::MessageAttribute::name);
}

// A counter that cannot be read must not start a loop.
std::uint32_t replays_of(const client::Message& message) {
  const auto counter = find_counter(message);
  if (counter == message.attributes.end()) return message.redrives;
  const auto count = static_cast<std::uint64_t>(parse_integer(counter->value).value_or(-1));
  return std::max(message.redrives, static_cast<std::uint32_t>(std::min<std::uint64_t>(count, UINT32_MAX)));
}

}  // namespace

void ReplaySchedule::begin_pass() {
  last_pass_ = std::exchange(first_seen_, {});
  waiting_groups_.clear();
  next_due_ = never;
}

Verdict ReplaySchedule::judge(const Letter& letter, Timestamp now) {
  const client::Message& message = letter.message;
  const std::uint32_t replays = replays_of(message);
  if (replays >= attempts_) return {Verdict::Kind::keep, "it has had all its attempts, and stays for a person"};
  if (!server_counts_ && message.attributes.size() >= aws::max_message_attributes &&
      find_counter(message) == message.attributes.end()) {
    return {Verdict::Kind::keep, "it has ten attributes, which leaves no room for the replay counter"};
  }
  const auto earlier = last_pass_.find(message.id);
  Timestamp died = earlier == last_pass_.end() ? now : earlier->second;
  if (message.death) died = std::min(died, message.death->died);
  first_seen_.emplace(message.id, died);

  const std::string group(letter.ordered ? message.group() : "");
  if (waiting_groups_.contains(group)) return {Verdict::Kind::wait};
  // The id is random, and gives the same wait on every pass.
  const Timestamp due = died + backoff_.delay(replays, hash64(message.id));
  if (due <= now) return {};
  next_due_ = std::min(next_due_, due);
  if (letter.ordered) waiting_groups_.insert(group);
  return {Verdict::Kind::wait};
}

Verdict ReplaySchedule::stamp(Letter& letter) const {
  client::Message& message = letter.message;
  const auto destination = aws::Arn::parse(letter.destination);
  if (!server_counts_ && destination && destination->service != "sqs" && letter.via == nullptr) {
    return {Verdict::Kind::keep, "a function or topic would not pass the replay counter on; use `dlq redrive`"};
  }
  const auto old = find_counter(message);
  if (server_counts_ && old == message.attributes.end()) return {};
  const aws::MessageAttribute stamp{std::string(counter), "Number", std::to_string(replays_of(message) + 1)};
  (old == message.attributes.end() ? message.attributes.emplace_back() : *old) = stamp;
  letter.edited = true;
  if (message.attributes.size() <= aws::max_message_attributes && message.size() <= aws::max_message_bytes) return {};
  return {Verdict::Kind::keep, "it has no room for the replay counter"};
}

}  // namespace nixie::redrive
