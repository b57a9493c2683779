#include "alarm/alarm.h"

namespace nixie::alarm {

std::string Alarm::encode() const {
  std::string record = queue::new_record();
  ByteWriter out(record);
  config.write(out.text(arn.region()).text(arn.account()));
  out.time(configured_at);
  out.number(std::to_underlying(status.state)).text(status.reason).text(status.reason_data).time(status.since);
  out.map(tags);
  return record;
}

Alarm Alarm::decode(const Record& record) {
  ByteReader in = queue::read_record(*record.value);
  const std::string_view region = in.text();
  const std::string_view account = in.text();
  auto definition = Definition::of(region, account, Config::read(in));
  if (!definition) throw DamagedRecord("an alarm cannot be read: " + definition.error().message);
  Alarm alarm{std::move(*definition), queue::fields_of(record.key).queue, in.time()};
  alarm.status = {in.choice(State::insufficient_data), std::string(in.text()), std::string(in.text()), in.time()};
  alarm.tags = in.map();
  return alarm;
}

}  // namespace nixie::alarm
