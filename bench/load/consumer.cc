#include "consumer.h"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace nixie::load {

Ledger::Ledger(const Options& options, Numbers numbers)
    : options_(options), numbers_(numbers), seen_(numbers.end - numbers.first), due_(options.groups) {
  for (std::size_t i = 0; i < options.groups; ++i) {
    const std::uint64_t number = numbers.first + i * Options::run_length;
    due_[options.group_of(number)] = number;
  }
}

void Ledger::record(std::uint64_t number, std::size_t queue) {
  const auto wrong = [&](std::string_view what) {
    return std::runtime_error(fmt::format("message {} {}", number, what));
  };
  if (number < numbers_.first || number >= numbers_.end || options_.queue_of(number) != queue ||
      (options_.only_bad_mode && !Messages::has_bad_mode(number))) {
    throw wrong("should not be in this queue");
  }
  if (seen_[number - numbers_.first]) throw wrong("came twice");
  seen_[number - numbers_.first] = true;
  ++count_;
  if (options_.ordered() && std::exchange(due_[options_.group_of(number)], options_.next_in_group(number)) != number) {
    throw wrong("came out of its group's order");
  }
}

void Ledger::expect_progress() {
  if (std::exchange(count_at_check_, count_) != count_) last_progress_ = Clock::now();
  if (Clock::now() - last_progress_ > std::chrono::seconds(30)) {
    throw std::runtime_error(fmt::format("messages stopped coming after {}", count_));
  }
}

Consumer::Consumer(const Options& options, Calls& calls, Numbers numbers, std::chrono::seconds wait)
    : options_(options),
      calls_(calls),
      ledger_(options, numbers),
      wait_(wait),
      unasked_(options.queues),
      open_(options.connections),
      idle_(options.connections),
      wanted_(numbers.end - numbers.first) {
  if (options.only_bad_mode) wanted_ = (wanted_ + 2) / 3;
  if (options.take > 0) wanted_ = std::min(wanted_, options.take);
  if (options.queues == 1) {
    expect_from(0, wanted_);
  } else {
    for (std::uint64_t number = numbers.first; number < numbers.end; ++number) expect_from(options.queue_of(number), 1);
  }
  if (options.ordered() && options.groups < options.connections) retired_ = options.connections - options.groups;
}

bool Consumer::next(std::size_t connection, Call& call) {
  OpenCall& open = open_[connection];
  if (!to_delete_.empty()) {
    open.deletes = to_delete_.front().size();
    calls_.remove(to_delete_.front(), call);
    to_delete_.pop_front();
  } else {
    if (to_ask_.empty() || idle_ <= retired_) return false;
    const std::size_t queue = to_ask_.front();
    open = {.poll = {.queue = queue, .most = std::min<std::uint64_t>(options_.batch, unasked_[queue]), .wait = wait_}};
    unasked_[queue] -= open.poll.most;
    to_ask_.pop_front();
    if (unasked_[queue] > 0) to_ask_.push_back(queue);
    calls_.receive(open.poll, call);
  }
  --idle_;
  return true;
}

void Consumer::on_reply(std::size_t connection, std::string_view reply) {
  const OpenCall& open = open_[connection];
  ++idle_;
  if (open.deletes > 0) {
    calls_.expect_success(reply, open.deletes);
    deleted_ += open.deletes;
    return;
  }
  std::vector<Receipt> receipts;
  receipts.reserve(open.poll.most);
  calls_.read_messages(reply, receipts);
  if (receipts.size() > open.poll.most) throw std::runtime_error("a receive gave more than it was asked for");
  for (const Receipt& receipt : receipts) ledger_.record(receipt.number, open.poll.queue);
  expect_from(open.poll.queue, open.poll.most - receipts.size());
  if (receipts.empty()) {
    ledger_.expect_progress();
    if (wait_.count() == 0) retired_ = std::min(retired_ + 1, options_.connections - 1);
  } else {
    delete_later(std::move(receipts));
  }
}

void Consumer::expect_from(std::size_t queue, std::uint64_t messages) {
  if (unasked_[queue] == 0 && messages > 0) to_ask_.push_back(queue);
  unasked_[queue] += messages;
}

void Consumer::delete_later(std::vector<Receipt> receipts) {
  if (!options_.shuffled) return to_delete_.push_back(std::move(receipts));
  std::ranges::move(receipts, std::back_inserter(held_));
  if (held_.size() < wanted_) return;
  std::ranges::shuffle(held_, std::mt19937_64(wanted_));
  for (Receipt& receipt : held_) {
    if (to_delete_.empty() || to_delete_.back().size() == options_.batch) to_delete_.emplace_back();
    to_delete_.back().push_back(std::move(receipt));
  }
}

}  // namespace nixie::load
