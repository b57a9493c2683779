#include "api/cloudwatch/shapes.h"

#include "api/services.h"
#include "base/text.h"

namespace nixie::api::cloudwatch {

void add_actions(Actions& actions) {
  for (const auto add :
       {add_alarms, add_alarm_history, add_alarm_listings, add_metric_data, add_queries, add_statistics, add_tags})
    add(actions);
}

std::vector<alarm::Alarm*> alarms_named(Catalog& catalog, const AlarmArns& arns) {
  std::vector<alarm::Alarm*> found;
  for (const std::string& arn : std::set(arns.begin(), arns.end())) {
    if (alarm::Alarm* alarm = watch_of(catalog).find(arn)) found.push_back(alarm);
  }
  return found;
}

aws::Result<AlarmArns> arns_of(const Call& call, const std::vector<std::string>& names) {
  if (names.size() > 100) return aws::error(aws::Code::cloudwatch_validation, "AlarmNames can have at most 100 names.");
  AlarmArns arns;
  arns.reserve(names.size());
  for (const std::string& name : names) arns.push_back(alarm::alarm_arn(call.region, account_id, name));
  return arns;
}

aws::Result<> refuse_if(bool present, std::string_view what, std::string_view advice) {
  if (!present) return {};
  return aws::error(aws::Code::cloudwatch_validation, "Nixie does not support {}. {}", what, advice);
}

std::string token_of(const std::vector<std::string>& parts) {
  std::string bytes;
  for (const std::string& part : parts) ByteWriter(bytes).text(part);
  return to_base64(bytes);
}

aws::Result<std::vector<std::string>> parts_of(const std::optional<std::string>& token) {
  const auto bytes = from_base64(token.value_or(""));
  if (!bytes || bytes->size() > (256 << 10)) return bad_token();
  std::vector<std::string> parts;
  try {
    for (ByteReader in(*bytes); !in.done();) parts.emplace_back(in.text());
  } catch (const DamagedRecord&) {
    return bad_token();
  }
  return parts;
}

std::unexpected<aws::Error> bad_token() {
  return aws::error(aws::Code::cloudwatch_invalid_next_token, "The NextToken does not come from this listing.");
}

std::string token_at(Place place) {
  return token_of({std::to_string(place.first), std::to_string(place.second)});
}

aws::Result<std::optional<Place>> place_in(const std::optional<std::string>& token) {
  const auto parts = parts_of(token);
  NIXIE_TRY(parts);
  if (parts->empty()) return std::nullopt;
  const auto first = parse_integer(parts->front());
  const auto second = parse_integer(parts->back());
  if (parts->size() != 2 || !first || !second) return bad_token();
  return Place(*first, *second);
}

aws::Result<bool> is_ascending(const std::optional<std::string>& scan_by) {
  constexpr std::array<std::string_view, 2> orders{"TimestampDescending", "TimestampAscending"};
  const auto order = alarm::choose("scanBy", scan_by.value_or("TimestampDescending"), orders);
  NIXIE_TRY(order);
  return *order == 1;
}

}  // namespace nixie::api::cloudwatch
