#include "queue/transfer.h"

#include <utility>

#include "queue/records.h"

namespace nixie::queue {

void Traveller::write(ByteWriter& out) const {
  out.number(source_sequence).time(sent_at).number(receive_count).time(first_received_at);
  message.write(out);
}

Traveller Traveller::read(ByteReader& in) {
  return {in.number(), in.time(), static_cast<std::uint32_t>(in.number()), in.time(), Message::read(in)};
}

std::string ParcelContents::new_record(Errand errand) {
  std::string record = queue::new_record();
  ByteWriter(record).number(std::to_underlying(errand));
  return record;
}

ParcelContents ParcelContents::decode(std::string_view record) {
  ByteReader in = read_record(record);
  ParcelContents contents{.errand = in.choice(Errand::notification)};
  while (!in.done()) contents.travellers.push_back(Traveller::read(in));
  return contents;
}

}  // namespace nixie::queue
