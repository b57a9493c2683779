#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "client/sqs.h"
#include "redrive/id_set.h"
#include "redrive/source.h"

namespace nixie::redrive {

// The messages that a run has received from a queue and not yet deleted. Keeps them hidden, always by their newest
// receipt handle, until they are deleted or released. Removals and fatal errors go into `report`.
class Holdings {
 public:
  Holdings(client::Sqs& sqs, client::QueueArn queue, std::chrono::seconds lease, Source::Report& report);

  // Takes a received message. False if it has been received before.
  bool take(const client::Message& message);

  void keep(const std::string& id);
  void remove(const std::string& id);

  // Makes all that are left visible again. Call it when no receive is open and nothing more will be removed.
  void release();

  void tend();

  [[nodiscard]] std::size_t size() const { return held_.size(); }
  [[nodiscard]] std::size_t unsettled() const { return held_.size() - kept_; }
  [[nodiscard]] std::size_t removing() const { return removing_; }
  [[nodiscard]] bool idle() const;

 private:
  struct Hold {
    std::string handle;
    Instant lapses;
    std::uint8_t failures = 0;
    bool kept = false;
    bool removing = false;
    bool renewing = false;
  };

  enum class Action : std::uint8_t { remove, renew, release };

  // Ids that wait for one action.
  struct Line {
    Action action;
    std::deque<std::string> ids;
    std::size_t calls = 0;
  };

  void find_lapsing(Instant now);
  void start_call(Line& line);
  void finish(Line& line, const std::string& id, const std::string& handle, const client::EntryResult& result);

  client::Sqs& sqs_;
  client::QueueArn queue_;
  std::chrono::seconds lease_;
  Source::Report& report_;
  std::unordered_map<std::string, Hold> held_;
  IdSet removed_;  // a delete can succeed and delete nothing
  std::size_t kept_ = 0;
  std::size_t removing_ = 0;
  Line removals_{Action::remove};
  Line renewals_{Action::renew};
  Line releases_{Action::release};
  Instant next_check_;
  bool released_ = false;
};

}  // namespace nixie::redrive
