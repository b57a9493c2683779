#include "redrive/letter.h"

#include "base/text.h"

namespace nixie::redrive {

triage::DeadLetter view_of(const Letter& letter, std::optional<Duration> retention) {
  const client::Message& message = letter.message;
  triage::DeadLetter view{
      .id = message.id,
      .body = message.body,
      .attributes = message.attributes,
      .source = triage::source_name(letter.origin),
      .group = message.group(),
      .receives = static_cast<std::uint32_t>(parse_integer(message.system("ApproximateReceiveCount")).value_or(0)),
      .sent = message.sent(),
      .expires = message.expires};
  if (!view.expires && view.sent && retention) view.expires = *view.sent + *retention;
  if (message.death) {
    view.died = message.death->died;
    view.reason = message.death->reason;
    for (const client::Death::Attempt& attempt : message.death->attempts) {
      if (!attempt.error.empty()) view.error = attempt.error;
    }
  }
  return view;
}

std::string record_of(const client::Message& message, bool skipped, int indent) {
  client::JsonWriter out(indent);
  client::write_message(out.object(), message);
  return client::safe_for_terminal(out.key("skipped").boolean(skipped).finish()) + '\n';
}

}  // namespace nixie::redrive
