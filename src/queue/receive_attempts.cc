#include "queue/receive_attempts.h"

#include "queue/deduplication.h"
#include "queue/records.h"

namespace nixie::queue {

const std::vector<ReceiveAttempts::Lease>* ReceiveAttempts::find(const std::string& id, Timestamp now) {
  forget_expired(now);
  const auto found = leases_.find(id);
  return found == leases_.end() ? nullptr : &found->second;
}

void ReceiveAttempts::remember(const std::string& id, std::vector<Lease> leases, Timestamp now) {
  const Timestamp expiry = now + deduplication_period;
  std::string record = new_record();
  ByteWriter out(record);
  out.time(expiry);
  for (const Lease& lease : leases) out.number(lease.sequence).number(lease.receive_count);
  changes_.put(key_of(RecordType::receive_attempt, queue_, 0, id), std::move(record));
  leases_[id] = std::move(leases);
  expiries_.set(id, expiry);
}

void ReceiveAttempts::forget_expired(Timestamp now) {
  while (const auto id = expiries_.due(now)) {
    changes_.erase(key_of(RecordType::receive_attempt, queue_, 0, *id));
    leases_.erase(*id);
    expiries_.set(*id, never);
  }
}

void ReceiveAttempts::clear() {
  forget_expired(never);
}

void ReceiveAttempts::restore(const Record& record) {
  const std::string id(fields_of(record.key).text);
  ByteReader in = read_record(*record.value);
  expiries_.set(id, in.time());
  auto& leases = leases_[id];
  while (!in.done()) leases.push_back({in.number(), static_cast<std::uint32_t>(in.number())});
}

}  // namespace nixie::queue
