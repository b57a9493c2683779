#pragma once

#include <span>
#include <string>
#include <unordered_set>

#include "redrive/job.h"

namespace nixie::redrive {

// Gives each letter of a run its one fate, and tells the source, the journal and the outcome.
class Ledger {
 public:
  explicit Ledger(Job& job);

  // Settles a letter that an earlier run delivered. False for any other.
  bool settle_if_delivered(const Letter& letter);

  // Whether an earlier run began on this letter, so that the limit has already counted it.
  bool claim_owed(const Letter& letter) { return history_.owed.erase(letter.key) > 0; }
  [[nodiscard]] bool is_owed_any() const { return !history_.owed.empty(); }
  [[nodiscard]] std::uint64_t spent_earlier() const { return history_.spent; }

  void keep(const Letter& letter, const std::string& reason = {});
  void block(const Letter& letter);
  void fail(const Letter& letter, const std::string& reason);
  void deliver(const Letter& letter, const std::string& new_id);
  void pass_over(std::uint64_t count);  // letters that were kept without being read
  void lose_to_another();               // someone else took it, so it counts as never seen

  // The first must be flushed before the call is made, and the second before any of the letters is deleted.
  void record_sending(std::span<const Letter> letters);
  void record_receipts(std::span<const Letter> letters, std::span<const Receipt> receipts);

  // Takes the source's removals.
  void collect_removals();

  // The first reason to stop stands, unless an error follows.
  void stop(Outcome::Stop reason, const std::string& error = {});
  bool check(const Fallible<>& result);

  [[nodiscard]] std::uint64_t removed() const { return removed_; }
  [[nodiscard]] std::size_t undeleted() const { return undeleted_.size(); }

  [[nodiscard]] Outcome finish();

  Outcome outcome;

 private:
  void remove(const Letter& letter, const std::string& new_id);

  Job& job_;
  History history_;
  std::unordered_set<std::string> undeleted_;
  std::unordered_set<std::string> unconfirmed_;  // in doubt, and not delivered since
  std::uint64_t removed_ = 0;
};

}  // namespace nixie::redrive
