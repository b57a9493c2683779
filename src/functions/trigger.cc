#include "functions/trigger.h"

#include "filter/pattern.h"

namespace nixie::functions {
namespace {

constexpr std::size_t max_patterns = 5;
constexpr std::size_t max_pattern_characters = 4096;

}  // namespace

std::string trigger_arn(std::string_view region, std::string_view account, std::string_view uuid) {
  return fmt::format("{}event-source-mapping:{}", arn_prefix(region, account), uuid);
}

std::string Trigger::arn() const {
  const queue::QueueName source = queue();
  return trigger_arn(source.region(), source.account(), uuid);
}

aws::Result<> Trigger::validate() const {
  constexpr auto code = aws::Code::invalid_parameter_value;
  const bool fifo = queue().is_fifo();
  NIXIE_TRY(check_range("BatchSize", batch_size, 1, fifo ? 10 : 10'000));
  NIXIE_TRY(check_range("MaximumBatchingWindowInSeconds", window_seconds, 0, 300));
  NIXIE_TRY(check_range("MaximumConcurrency", max_concurrency, 2, 1000));
  if (fifo && window_seconds > 0) return aws::error(code, "Batching window is not supported for FIFO queues");
  if (batch_size > 10 && window_seconds == 0) {
    return aws::error(
        code, "Maximum batch window in seconds must be greater than 0 if maximum batch size is greater than 10");
  }
  if (patterns.size() > max_patterns) return aws::error(code, "A mapping can have at most {} filters.", max_patterns);
  for (const std::string& pattern : patterns) {
    NIXIE_TRY(check_length("Pattern", pattern, max_pattern_characters));
    if (const auto parsed = filter::Pattern::parse(pattern); !parsed) {
      return aws::error(code, "Invalid filter pattern definition. {}", parsed.error().message);
    }
  }
  return {};
}

}  // namespace nixie::functions
