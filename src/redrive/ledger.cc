#include "redrive/ledger.h"

namespace nixie::redrive {
namespace {

using Effect = Sink::Effect;
using Event = Journal::Event;
using Entries = std::vector<Journal::Entry>;

}  // namespace

Ledger::Ledger(Job& job) : job_(job), history_(job.journal != nullptr ? std::move(job.journal->history) : History()) {
  if (job.sink.traits.effect == Effect::send) outcome.in_doubt = std::move(history_.in_doubt);
}

bool Ledger::settle_if_delivered(const Letter& letter) {
  if (!history_.delivered.contains(letter.key)) return false;
  claim_owed(letter);
  ++outcome.seen;
  ++outcome.delivered;
  ++outcome.earlier;
  remove(letter, "");
  return true;
}

void Ledger::keep(const Letter& letter, const std::string& reason) {
  ++outcome.kept;
  if (!reason.empty()) outcome.reasons_kept.add(reason, letter.message.id);
  job_.source.keep(letter);
}

void Ledger::block(const Letter& letter) {
  ++outcome.blocked;
  keep(letter);
}

void Ledger::fail(const Letter& letter, const std::string& reason) {
  ++outcome.failed;
  outcome.failures.add(reason, letter.message.id);
  if (job_.journal != nullptr) job_.journal->record(Event::failed, {{letter.key, reason}});
  job_.source.keep(letter);
}

void Ledger::deliver(const Letter& letter, const std::string& new_id) {
  if (!letter.destination.empty()) ++outcome.destinations[letter.destination];
  if (job_.sink.traits.effect == Effect::look) return keep(letter);
  ++outcome.delivered;
  unconfirmed_.erase(letter.key);
  if (job_.sink.traits.effect == Effect::move) {
    ++removed_;
  } else {
    remove(letter, new_id);
  }
}

void Ledger::remove(const Letter& letter, const std::string& new_id) {
  if (!job_.source.traits.removes) return;
  undeleted_.insert(letter.key);
  job_.source.remove(letter, new_id);
}

void Ledger::pass_over(std::uint64_t count) {
  outcome.seen += count;
  outcome.kept += count;
}

void Ledger::lose_to_another() {
  --outcome.seen;
  --outcome.selected;
}

void Ledger::record_sending(std::span<const Letter> letters) {
  if (job_.journal == nullptr) return;
  Entries entries;
  for (const Letter& letter : letters) entries.emplace_back(letter.key, "");
  job_.journal->record(Event::sending, entries, letters.front().destination);
}

void Ledger::record_receipts(std::span<const Letter> letters, std::span<const Receipt> receipts) {
  if (job_.journal == nullptr) return;
  Entries done;
  Entries doubtful;
  Entries not_sent;
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const std::string& key = letters[i].key;
    if (!receipts[i].log.empty()) check(job_.on_log(letters[i], receipts[i].log));
    if (receipts[i].state == Receipt::State::done) {
      done.emplace_back(key, receipts[i].text);
      continue;
    }
    (receipts[i].in_doubt ? doubtful : not_sent).emplace_back(key, "");
    if (receipts[i].in_doubt) unconfirmed_.insert(key);
    if (receipts[i].in_doubt && job_.sink.traits.effect == Effect::send) outcome.in_doubt.insert(key);
  }
  job_.journal->record(job_.sink.traits.effect == Effect::move ? Event::moved : Event::sent, done);
  job_.journal->record(Event::doubt, doubtful);
  job_.journal->record(Event::not_sent, not_sent);
}

void Ledger::collect_removals() {
  Entries entries;
  for (const std::string& key : job_.source.report.removed) {
    if (undeleted_.erase(key) > 0) entries.emplace_back(key, "");
  }
  removed_ += entries.size();
  if (job_.journal != nullptr) job_.journal->record(Event::deleted, entries);
  job_.source.report.removed.clear();
}

void Ledger::stop(Outcome::Stop reason, const std::string& error) {
  using Stop = Outcome::Stop;
  if (outcome.stop != Stop::none && (outcome.stop == Stop::error || reason != Stop::error)) return;
  outcome.stop = reason;
  outcome.error = error;
}

bool Ledger::check(const Fallible<>& result) {
  if (!result) stop(Outcome::Stop::error, result.error().message);
  return result.has_value();
}

Outcome Ledger::finish() {
  const Source::Report& report = job_.source.report;
  outcome.unreached = report.unreached;
  outcome.why_unreached = report.why_unreached;
  outcome.newcomers = report.newcomers;
  outcome.bounced = report.bounced;
  outcome.undeleted.insert(undeleted_.begin(), undeleted_.end());
  outcome.delivered -= undeleted_.size();
  outcome.failed += undeleted_.size();
  // An owed letter that a full reading did not find had been deleted after all.
  const bool read_all = report.exhausted && report.unreached == 0;
  outcome.owes = !undeleted_.empty() || !unconfirmed_.empty() || (is_owed_any() && !read_all);
  return std::move(outcome);
}

}  // namespace nixie::redrive
