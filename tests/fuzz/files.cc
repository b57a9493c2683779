// The files that users hand to the programs.
#include <fstream>

#include "access/keyring.h"
#include "base/text.h"
#include "base/yaml.h"
#include "client/settings.h"
#include "redrive/journal.h"
#include "redrive/sources/dump_reader.h"
#include "resources/declaration.h"
#include "target.h"
#include "triage/document.h"

namespace nixie::fuzz {
namespace {

// Up to its first mistake. The blocks are small, so that they end anywhere in a record.
std::vector<redrive::Letter> letters_in(std::string_view dump) {
  std::vector<redrive::Letter> letters;
  redrive::DumpReader reader(file_with(dump), "dump", 61);
  while (auto letter = reader.next().value_or(std::nullopt)) letters.push_back(std::move(*letter));
  return letters;
}

const Target dump(
    "dump",
    {R"({"MessageId":"i","Body":"b","Attributes":{"SentTimestamp":"1900000000000"},"ExpiresAt":9,"Redrives":1,)"
     R"("Death":{"Reason":"r","DiedAt":1900000000000,"Attempts":[{"ReceivedAt":1,"Error":"e"}]}})"
     "\r\n\xef\xbb\xbf"
     R"({"Body":"\u009b","Attributes":{"SentTimestamp":5}})",
     R"([{"Messages":[{"Body":"b","MessageAttributes":{"a":{"DataType":"Binary","BinaryValue":{"data":[1]}},)"
     R"("b":{"DataType":"Binary","BinaryValue":{"0":1}},"c":{"DataType":"Number","StringValue":"1"}}}]}])"},
    [](std::string_view input) {
      for (const redrive::Letter& letter : letters_in(input)) {
        const std::string record = redrive::record_of(letter.message, false, 0);
        invariant(redrive::record_of(letters_in(record).at(0).message, false, 0) == record);
        invariant(triage::is_json(triage::document_of(view_of(letter, std::chrono::days(14)))));
      }
    });

const Target yaml("yaml", {"a: &x [1, 'b', TRUE, ~]\n\"c\": {d: *x}\n---\n- |\n  text\n- !!str 1e3\n"},
                  [](std::string_view input) {
                    const auto documents = parse_yaml(std::string(input));
                    if (!documents) return invariant(documents.error().message.starts_with("line "));
                    for (const Yaml& document : *documents) {
                      const std::string json = document.text_or_json();
                      invariant(document.kind == Yaml::Kind::scalar || !is_utf8(json) || triage::is_json(json));
                    }
                  });

const Target key_file(
    "key-file",
    {"- id: a\n  secret: hunter2\n  role: admin\n- id: b\n  secret: hunter2\n  policy:\n    Statement:\n"
     "      - {Effect: Allow, Action: 'sqs:*', Resource: '*'}\n"},
    [](std::string_view input) {
      access::Keyring keys("000000000000");
      const auto count = keys.load(file_with(input).name());
      invariant(count ? *count > 0 : keys.find("a") == nullptr);
    });

const Target resource_file(
    "resource-file",
    {"region: r\nqueues:\n  q: {dead_letter_queue: d, max_receive_count: 3, tags: {k: v}, policy: {Statement: []}}\n  "
     "d:\n"
     "topics:\n  t.fifo: {display_name: T, content_based_deduplication: true}\n"
     "subscriptions:\n- {topic: t.fifo, queue: q, filter_policy: {a: [1]}, dead_letter_queue: d}\n---\n"
     "topics: {t: }\nalarms:\n  a: {topic: t, metric_name: PublishSize, period: 60, threshold: 1.5, ok_actions: "
     "[{topic: t}]}\n"
     "  b: {namespace: n, dimensions: {k: v}, metric_name: m, actions_enabled: no}\n"},
    [](std::string_view input) {
      const std::string text(input);
      // A function's code could be any path of this machine.
      const auto has_functions = [](const Yaml& document) { return document.find("functions") != nullptr; };
      if (std::ranges::any_of(parse_yaml(text).value_or(std::vector<Yaml>()), has_functions)) return;
      const auto declarations = resources::read_declarations(text, {});
      invariant(declarations || declarations.error().message.starts_with("line "));
    });

// Whatever a killed run left, what the next one records is known to the one after.
const Target dlq_journal("dlq-journal",
                         {"{\"event\":\"start\"}\n{\"event\":\"sending\",\"ids\":[\"a\",\"b\"]}\n{\"event\":\"sent\","
                          "\"ids\":{\"a\":\"c\"}}\n"
                          "{\"event\":\"deleted\",\"ids\":[\"a\"]}\n{\"event\":\"pause\"}\n{\"event\":\"mov"},
                         [](std::string_view input) {
                           const auto open = [] {
                             return redrive::Journal::open(scratch_folder(), {"redrive", "q"}).value();
                           };
                           static const std::string path = [&] {
                             redrive::Journal first = open();
                             invariant(first.begin().has_value());
                             return first.path();
                           }();
                           std::ofstream(path) << input;
                           {
                             redrive::Journal second = open();
                             second.record(redrive::Journal::Event::sent, {{"last", "id"}});
                             invariant(second.flush().has_value());
                           }
                           const redrive::History history = open().history;
                           invariant(history.delivered.contains("last") && history.owed.contains("last"));
                         });

const Target aws_settings(
    "aws-settings",
    {"[default]\nregion = r\naws_access_key_id=a\naws_secret_access_key: s\nservices = s\n; note\n"
     "[services \"s\"]\nsqs =\n  endpoint_url = http://localhost:1\n"},
    [](std::string_view input) {
      const auto region_in = [](std::string_view text) {
        const File file = file_with(text);
        const auto settings = client::load_settings(
            {}, [&](const std::string& name) { return name == "AWS_CONFIG_FILE" ? file.name() : ""; });
        return settings ? std::optional(settings->region) : std::nullopt;
      };
      const auto region = region_in(input);
      if (!is_utf8(input) || input.contains('\r')) return;
      std::string crlf;
      for (const std::string_view line : split(input, '\n')) crlf.append(line).append("\r\n");
      invariant(region_in(crlf) == region);
    });

}  // namespace
}  // namespace nixie::fuzz
