#include "queue/ids.h"

#include "aws/arn.h"

namespace nixie::queue {
namespace {

// ARNs are parts of keys, and PostgreSQL indexes at most 2,700 bytes.
constexpr std::size_t most_arn_bytes = 2048;

}  // namespace

QueueName::QueueName(std::string_view region, std::string_view account, std::string_view name) {
  arn_.reserve(32 + region.size() + account.size() + name.size());
  arn_.append("arn:").append(aws::partition_of(region)).append(":sqs:").append(region);
  arn_.append(":").append(account).append(":").append(name);
}

std::optional<QueueName> QueueName::from_arn(std::string_view arn) {
  const auto parts = aws::Arn::parse(arn);
  if (!parts || arn.size() > most_arn_bytes || parts->service != "sqs") return std::nullopt;
  return QueueName(parts->region, parts->account, parts->resource);
}

std::optional<QueueName> QueueName::of_resource(std::string_view arn) {
  auto parts = aws::Arn::parse(arn);
  if (!parts || arn.size() > most_arn_bytes) return std::nullopt;
  if (!parts->region.empty()) parts->partition = aws::partition_of(parts->region);
  return QueueName(parts->text());
}

std::string_view QueueName::field(int index) const {
  std::string_view rest = arn_;
  for (int skipped = 0; skipped < index; ++skipped) rest.remove_prefix(rest.find(':') + 1);
  return index == 5 ? rest : rest.substr(0, rest.find(':'));
}

}  // namespace nixie::queue
