#include "queue/config.h"

#include <algorithm>
#include <utility>

#include "queue/records.h"

namespace nixie::queue {
namespace {

void write_backoff(ByteWriter& out, const Backoff& backoff) {
  out.number(backoff.base.count()).number(backoff.cap.count());
}

Backoff read_backoff(ByteReader& in) {
  return {Duration(in.number()), Duration(in.number())};
}

void write_policies(ByteWriter& out, const TagPolicies& policies) {
  out.flag(policies.retry.has_value());
  if (policies.retry) write_backoff(out, *policies.retry);
  out.flag(policies.replay.has_value());
  if (policies.replay) {
    write_backoff(out, policies.replay->backoff);
    out.number(policies.replay->attempts);
  }
  out.flag(policies.dead_letter_on_expiry).number(policies.max_length.value_or(0));
}

TagPolicies read_policies(ByteReader& in) {
  TagPolicies policies;
  if (in.flag()) policies.retry = read_backoff(in);
  if (in.flag()) policies.replay = ReplayPolicy{read_backoff(in), static_cast<std::uint32_t>(in.number())};
  policies.dead_letter_on_expiry = in.flag();
  if (const auto length = in.number(); length > 0) policies.max_length = length;
  return policies;
}

}  // namespace

bool RedriveAllowPolicy::allows(const QueueName& source) const {
  return permission == Permission::allow_all || std::ranges::count(source_arns, source.arn()) > 0;
}

void QueueConfig::write(ByteWriter& out) const {
  out.flag(fifo).time(created_at).time(modified_at);
  for (const auto span : {delay, retention, wait_time, visibility_timeout, kms_key_reuse}) out.number(span.count());
  for (const bool flag :
       {content_based_deduplication, deduplicate_per_group, throughput_per_group, managed_encryption}) {
    out.flag(flag);
  }
  out.number(max_message_bytes).text(access_policy).text(kms_key).flag(redrive.has_value());
  if (redrive) out.text(redrive->target.arn()).number(redrive->max_receive_count);
  out.flag(redrive_allow.has_value());
  if (redrive_allow) {
    out.number(std::to_underlying(redrive_allow->permission)).number(redrive_allow->source_arns.size());
    for (const auto& arn : redrive_allow->source_arns) out.text(arn);
  }
  out.map(tags);
  write_policies(out, policies);
}

QueueConfig QueueConfig::read(ByteReader& in) {
  QueueConfig c{.fifo = in.flag(), .created_at = in.time(), .modified_at = in.time()};
  for (auto* span : {&c.delay, &c.retention, &c.wait_time, &c.visibility_timeout, &c.kms_key_reuse}) {
    *span = std::chrono::seconds(in.number());
  }
  for (bool* flag :
       {&c.content_based_deduplication, &c.deduplicate_per_group, &c.throughput_per_group, &c.managed_encryption}) {
    *flag = in.flag();
  }
  c.max_message_bytes = in.number();
  c.access_policy = in.text();
  c.kms_key = in.text();
  if (in.flag()) c.redrive = RedrivePolicy{stored_queue_name(in.text()), static_cast<std::uint32_t>(in.number())};
  if (in.flag()) {
    c.redrive_allow = RedriveAllowPolicy{.permission = in.choice(RedriveAllowPolicy::Permission::by_queue)};
    for (auto count = in.number(); count > 0; --count) c.redrive_allow->source_arns.emplace_back(in.text());
  }
  c.tags = in.map();
  c.policies = read_policies(in);
  return c;
}

}  // namespace nixie::queue
