#include "client/nixie.h"

#include <unordered_map>

namespace nixie::client {
namespace {

// A reply names only the entries that failed.
Handler<Reply> reading_failures(std::vector<std::string> refs, Handler<BatchResult> handler) {
  return decoding(std::move(handler), [refs = std::move(refs)](const Reply& reply) {
    std::unordered_map<std::string, Json> failed;
    for (const Json& entry : reply.json["Failed"].elements()) failed.emplace(entry["Ref"].text(), entry);
    BatchResult results(refs.size(), {EntryResult::State::done});
    for (std::size_t index = 0; index < refs.size() && !failed.empty(); ++index) {
      const auto found = failed.find(refs[index]);
      if (found == failed.end()) continue;
      const std::string code = found->second["Code"].text();
      if (code == stale_selection && reply.repeated) continue;
      results[index] = EntryResult::failed(code, found->second["Message"].text(), true);
    }
    return results;
  });
}

}  // namespace

void list_messages(Sqs& sqs, const QueueArn& queue, const ListFilter& filter, const std::string& token,
                   std::size_t count, Handler<Page> handler) {
  JsonWriter request = sqs.request_for(queue);
  request.field_unless_empty("SourceArn", filter.source_arn).field_unless_empty("NextToken", token);
  if (!filter.where.empty()) request.field("Where", filter.where).key("IncludeUndecided").boolean(true);
  request.key("MaxResults").count(count);
  sqs.connection().call(Sqs::call_for("Nixie.ListMessages", queue, request),
                        decoding(std::move(handler), [](const Reply& reply) -> Called<Page> {
                          auto messages = read_messages(reply);
                          NIXIE_TRY(messages);
                          return Page{std::move(*messages), reply.json["NextToken"].text(),
                                      static_cast<std::uint64_t>(reply.json["Skipped"].integer().value_or(0))};
                        }));
}

Called<triage::Report> summarize_messages(Sqs& sqs, const QueueArn& queue, const std::string& source_arn) {
  JsonWriter request = sqs.request_for(queue);
  Call call = Sqs::call_for("Nixie.SummarizeMessages", queue, request.field_unless_empty("SourceArn", source_arn));
  call.timeout = std::chrono::minutes(30);
  const auto decode = [](const Reply& reply) -> Called<triage::Report> {
    auto report = triage::report_from_json(reply.text);
    if (!report) return std::unexpected(CallError{report.error()});
    return std::move(*report);
  };
  return sqs.connection().call_and_wait<triage::Report>(std::move(call), decode);
}

void redrive_messages(Sqs& sqs, const QueueArn& queue, const std::string& destination_arn,
                      std::span<const Moving> entries, Handler<BatchResult> handler) {
  JsonWriter request = sqs.request_for(queue);
  request.field_unless_empty("DestinationArn", destination_arn).key("Entries").array();
  std::vector<std::string> refs;
  refs.reserve(entries.size());
  for (const auto& [message, edited] : entries) {
    request.object().field("Ref", refs.emplace_back(message->handle));
    if (edited) write_attributes(request.field("MessageBody", message->body), message->attributes);
    request.end();
  }
  sqs.connection().call(Sqs::call_for("Nixie.RedriveMessages", queue, request),
                        reading_failures(std::move(refs), std::move(handler)));
}

void discard_messages(Sqs& sqs, const QueueArn& queue, const std::vector<std::string>& refs,
                      Handler<BatchResult> handler) {
  JsonWriter request = sqs.request_for(queue);
  sqs.connection().call(Sqs::call_for("Nixie.DiscardMessages", queue, request.key("Refs").strings(refs)),
                        reading_failures(refs, std::move(handler)));
}

}  // namespace nixie::client
