#include "redrive/stages.h"

#include <algorithm>

#include "redrive/edit.h"
#include "redrive/origin.h"

namespace nixie::redrive {
namespace {

// A batch of ten must fit SNS's 256 KiB.
constexpr std::size_t max_batched_publication_bytes = 25 << 10;

Fallible<std::string> home_of(const Letter& letter, const Target& target, bool from_file) {
  if (letter.origin.empty()) return infer_origin(target, letter.message);
  // A dump of one system, redriven by the name of another's DLQ, must not reach the first.
  const Fallible<bool> ours = from_file ? feeds(letter.origin, target) : true;
  NIXIE_TRY(ours);
  if (!*ours)
    return failure("it came from {}, which does not use {}", aws::excerpt(letter.origin), target.dlq.arn.resource);
  // The version or alias that was named wins over the one that failed.
  std::string named = target.only ? target.only->text() : "";
  return client::unqualified(named) != named ? named : letter.origin;
}

// Publishing again would reach every subscriber.
Fallible<> find_subscriber(Letter& letter, const aws::Arn& arn, const Target& target) {
  const auto subscription = target.feeders->subscription(arn);
  NIXIE_TRY(subscription);
  letter.via = *subscription;
  const std::string& protocol = letter.via->protocol;
  if (letter.via->endpoint.contains(":****@")) return failure("SNS hides the password of its webhook");
  const auto endpoint = aws::Arn::parse(letter.via->endpoint);
  if (endpoint ? endpoint->service == "sqs" || endpoint->service == "lambda" : protocol.starts_with("http")) return {};
  return failure("only SNS can deliver to its subscriber, whose protocol is {}", protocol);
}

Fallible<> route(Letter& letter, const Route& how) {
  const Fallible<std::string> destination = how.to.empty() ? home_of(letter, *how.target, how.from_file) : how.to;
  NIXIE_TRY(destination);
  letter.destination = *destination;
  const auto arn = aws::Arn::parse(letter.destination);
  if (!arn) return failure("its source is not an ARN");
  if (how.moves) return {};
  if (client::is_subscription(*arn)) NIXIE_TRY(find_subscriber(letter, *arn, *how.target));
  const std::string service = letter.via != nullptr ? letter.via->protocol : arn->service;
  letter.alone = service != "sqs" && (service != "sns" || letter.message.size() > max_batched_publication_bytes);
  return {};
}

}  // namespace

Stage recorded_origin_stage(bool fifo) {
  return [fifo](Letter& letter) -> Verdict {
    letter.ordered = fifo;
    letter.origin = recorded_origin(letter.message);
    return {};
  };
}

Stage source_stage(const Target& target, bool from_file) {
  return [&target, from_file, only = target.only ? target.only->text() : ""](Letter& letter) -> Verdict {
    if (letter.origin.empty()) {
      Fallible<std::string> inferred = from_file && target.only ? only : infer_origin(target, letter.message);
      if (!inferred && only.empty()) return {};
      // It may be one of those that were asked for, so the run is not complete without it.
      if (!inferred) return {Verdict::Kind::fail, inferred.error().message + "; --dlq takes all of the DLQ's messages"};
      letter.origin = std::move(*inferred);
    }
    if (only.empty() || client::unqualified(letter.origin) == client::unqualified(only)) return {};
    return {Verdict::Kind::keep, "it has another source"};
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

Stage route_stage(Route how) {
  return [how = std::move(how)](Letter& letter) -> Verdict {
    if (const Fallible<> routed = route(letter, how); !routed) {
      return {Verdict::Kind::fail, routed.error().message + "; name a destination with --to"};
    }
    if (!client::is_fifo(letter.endpoint())) return {};
    if (letter.message.group().empty())
      return {Verdict::Kind::fail, "it has no MessageGroupId, which a FIFO queue needs"};
    letter.ordered = true;
    return {};
  };
}

}  // namespace nixie::redrive
