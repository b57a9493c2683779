#include "redrive/stages.h"

#include <algorithm>

#include "redrive/edit.h"
#include "triage/envelope.h"

namespace nixie::redrive {
namespace {

// Lambda and SNS put messages into a DLQ with no source ARN, and they belong to none of its source queues.
bool may_be_from_another_service(const client::Message& message) {
  const auto has = [&](std::string_view name) {
    return std::ranges::count(message.attributes, name, &aws::MessageAttribute::name) > 0;
  };
  return (has("RequestID") && has("ErrorMessage")) || triage::unwrap(message.body);
}

// For a letter that does not say where it came from.
std::string inferred_origin(const Target& target, const client::Message& message, bool from_file) {
  if (from_file && target.only) return target.only->text();
  if (!target.sources || target.sources->size() != 1 || may_be_from_another_service(message)) return "";
  return target.sources->front().text();
}

Verdict without_origin(const Target* target) {
  const std::size_t sources = target != nullptr && target->sources ? target->sources->size() : 0;
  std::string hint;
  if (sources == 1) hint = ", and may be a function's or a subscription's";
  if (sources > 1) hint = fmt::format(", and the DLQ serves {}", join(names_of(*target->sources)));
  if (target != nullptr && !target->sources) hint = ", and sqs:ListDeadLetterSourceQueues is not allowed";
  return {Verdict::Kind::fail, fmt::format("it does not say where it came from{}; name a queue with --to", hint)};
}

// A dump of one system, redriven by the name of another's DLQ, must not reach the first.
bool serves(const Target& target, const std::string& origin) {
  const auto queue = client::QueueArn::parse(origin);
  if (queue == target.only) return true;
  if (target.sources) return std::ranges::count(*target.sources, queue) > 0;
  return queue && queue->account == target.dlq.arn.account && queue->region == target.dlq.arn.region;
}

}  // namespace

Stage origin_stage(const Target* target, bool from_file) {
  const std::string only = target != nullptr && target->only ? target->only->text() : "";
  const bool fifo = !from_file && client::is_fifo(target->dlq.arn.resource);
  return [=](Letter& letter) -> Verdict {
    letter.ordered = fifo;
    letter.origin = letter.message.source_arn();
    if (letter.origin.empty() && target != nullptr) letter.origin = inferred_origin(*target, letter.message, from_file);
    if (only.empty() || letter.origin == only) return {};
    return {Verdict::Kind::keep,
            letter.origin.empty() ? "it does not say where it came from" : "it is another queue's"};
  };
}

Stage skip_stage(std::string text, std::function<Fallible<>(const Letter&)> on_skipped) {
  return [text = std::move(text), on_skipped = std::move(on_skipped)](Letter& letter) -> Verdict {
    const client::Message& message = letter.message;
    const auto mentions = [&](const aws::MessageAttribute& one) {
      return one.name.contains(text) || one.value.contains(text);
    };
    if (!message.body.contains(text) && !message.id.contains(text) &&
        std::ranges::none_of(message.attributes, mentions)) {
      return {};
    }
    const Fallible<> told = on_skipped(letter);
    return {Verdict::Kind::keep, told ? "" : told.error().message};
  };
}

Stage where_stage(std::shared_ptr<Expression> where) {
  return [where = std::move(where)](Letter& letter) -> Verdict {
    const auto selected = where->selects(view_of(letter));
    if (!selected) return {Verdict::Kind::keep, "--where failed: " + selected.error().message};
    return {*selected ? Verdict::Kind::take : Verdict::Kind::keep};
  };
}

Stage edit_stage(std::shared_ptr<Expression> edit) {
  return [edit = std::move(edit)](Letter& letter) -> Verdict {
    const auto edited = apply_edit(*edit, letter);
    return edited ? Verdict() : Verdict{Verdict::Kind::fail, "--edit failed: " + edited.error().message};
  };
}

Stage route_stage(const Target* target, const std::optional<client::QueueArn>& to, bool from_file) {
  return [=, to = to ? to->text() : ""](Letter& letter) -> Verdict {
    if (to.empty() && letter.origin.empty()) return without_origin(target);
    if (to.empty() && from_file && !serves(*target, letter.origin)) {
      return {Verdict::Kind::fail, fmt::format("it came from {}, which does not use {}; name a queue with --to",
                                               aws::excerpt(letter.origin), target->dlq.arn.resource)};
    }
    letter.destination = to.empty() ? letter.origin : to;
    if (!client::QueueArn::parse(letter.destination)) return {Verdict::Kind::fail, "its source is not an ARN"};
    if (!client::is_fifo(letter.destination)) return {};
    if (letter.message.group().empty())
      return {Verdict::Kind::fail, "it has no MessageGroupId, which a FIFO queue needs"};
    letter.ordered = true;
    return {};
  };
}

}  // namespace nixie::redrive
