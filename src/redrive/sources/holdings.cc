#include "redrive/sources/holdings.h"

namespace nixie::redrive {
namespace {

constexpr std::size_t max_calls = 48;
constexpr std::size_t remembered_removals = 200'000;
constexpr int max_entry_failures = 20;

// The message is visible again, or gone.
bool is_stale_handle(std::string_view code) {
  return code.contains("ReceiptHandle") || code.contains("InvalidParameterValue") || code.contains("NotInflight");
}

}  // namespace

Holdings::Holdings(client::Sqs& sqs, client::QueueArn queue, std::chrono::seconds lease, Source::Report& report)
    : sqs_(sqs), queue_(std::move(queue)), lease_(lease), report_(report), removed_(remembered_removals) {}

bool Holdings::take(const client::Message& message) {
  const auto [entry, added] = held_.try_emplace(message.id);
  entry->second.handle = message.handle;
  entry->second.lapses = Clock::now() + lease_;
  if (!added || !removed_.contains(message.id)) return added;
  remove(message.id);
  return false;
}

void Holdings::keep(const std::string& id) {
  held_.at(id).kept = true;
  ++kept_;
}

void Holdings::remove(const std::string& id) {
  held_.at(id).removing = true;
  ++removing_;
  removed_.insert(id);
  removals_.ids.push_back(id);
}

void Holdings::release() {
  if (released_) return;
  renewals_.ids.clear();
  next_check_ = Instant::max();
  if (!idle()) return;  // a renewal that landed after the release would hide its message again
  released_ = true;
  for (const auto& [id, hold] : held_) releases_.ids.push_back(id);
}

bool Holdings::idle() const {
  const auto is_idle = [](const Line& line) { return line.ids.empty() && line.calls == 0; };
  return is_idle(removals_) && is_idle(renewals_) && is_idle(releases_);
}

void Holdings::tend() {
  if (const Instant now = Clock::now(); now >= next_check_) find_lapsing(now);
  for (Line* line : {&removals_, &renewals_, &releases_}) {
    while (!line->ids.empty() && line->calls < max_calls) start_call(*line);
  }
}

void Holdings::find_lapsing(Instant now) {
  next_check_ = now + Duration(lease_) / 10;
  for (auto& [id, hold] : held_) {
    if (hold.removing || hold.renewing || hold.lapses - now > Duration(lease_) / 2) continue;
    hold.renewing = true;
    renewals_.ids.push_back(id);
  }
}

void Holdings::start_call(Line& line) {
  std::vector<std::string> ids;
  std::vector<std::string> handles;
  for (; !line.ids.empty() && ids.size() < aws::max_batch_entries; line.ids.pop_front()) {
    const auto hold = held_.find(line.ids.front());
    if (hold == held_.end()) continue;
    ids.push_back(std::move(line.ids.front()));
    handles.push_back(hold->second.handle);
  }
  if (ids.empty()) return;
  ++line.calls;
  auto on_reply = [this, &line, ids = std::move(ids), handles](client::Called<client::BatchResult> results) {
    --line.calls;
    for (std::size_t i = 0; results && i < ids.size(); ++i) finish(line, ids[i], handles[i], (*results)[i]);
    if (results) return;
    report_.fail(results.error());
    // Each further call would take as long to fail.
    line.ids.clear();
  };
  if (line.action == Action::remove) return sqs_.remove(queue_, handles, std::move(on_reply));
  const std::chrono::seconds timeout = line.action == Action::renew ? lease_ : std::chrono::seconds(0);
  sqs_.change_visibility(queue_, handles, timeout, std::move(on_reply));
}

void Holdings::finish(Line& line, const std::string& id, const std::string& handle, const client::EntryResult& result) {
  const auto entry = held_.find(id);
  if (entry == held_.end()) return;
  Hold& hold = entry->second;
  const bool transient =
      result.state == client::EntryResult::State::transient || result.state == client::EntryResult::State::unanswered;
  if (hold.handle != handle || (transient && ++hold.failures < max_entry_failures)) {
    if (line.action != Action::renew || next_check_ != Instant::max()) line.ids.push_back(id);
    return;
  }
  hold.failures = 0;
  const bool failed = result.state != client::EntryResult::State::done && (transient || !is_stale_handle(result.code));
  if (failed) {
    const char* action = line.action == Action::remove ? "DeleteMessage" : "ChangeMessageVisibility";
    const std::string error = fmt::format("{} on {} failed: {}", action, queue_.text(), result.reason);
    if (result.code.contains("Denied"))
      report_.fail({fmt::format("{}. It needs the permission sqs:{}", error, action)});
    if (line.action == Action::release) report_.fail({error});
    if (line.action == Action::remove) report_.why_undeleted = error;
  }
  if (line.action != Action::remove) {
    hold.renewing = false;
    if (!failed) hold.lapses = Clock::now() + lease_;
    return;
  }
  --removing_;
  if (failed) {
    hold.removing = false;
    return keep(id);
  }
  // After a stale handle the message is received again, and take() removes it.
  if (result.state == client::EntryResult::State::done) report_.removed.push_back(id);
  held_.erase(entry);
}

}  // namespace nixie::redrive
