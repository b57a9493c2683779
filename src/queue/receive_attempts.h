#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/agenda.h"
#include "base/changes.h"
#include "queue/ids.h"

namespace nixie::queue {

// What each ReceiveRequestAttemptId of the last five minutes was given, so that a repeat gets the same.
class ReceiveAttempts {
 public:
  struct Lease {
    Sequence sequence = 0;
    std::uint32_t receive_count = 0;
  };

  ReceiveAttempts(QueueId queue, Changes& changes) : queue_(queue), changes_(changes) {}

  // Null if the id is new or has expired.
  [[nodiscard]] const std::vector<Lease>* find(const std::string& id, Timestamp now);
  void remember(const std::string& id, std::vector<Lease> leases, Timestamp now);

  void forget_expired(Timestamp now);
  [[nodiscard]] Timestamp next_expiry() const { return expiries_.next(); }
  [[nodiscard]] std::size_t size() const { return leases_.size(); }

  void clear();
  void restore(const Record& record);

 private:
  QueueId queue_;
  Changes& changes_;
  std::map<std::string, std::vector<Lease>> leases_;
  Agenda<std::string> expiries_;
};

}  // namespace nixie::queue
