#include "triage/causes/test_queue.h"

#include <algorithm>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <gtest/gtest.h>
extern "C" {
#include <jq.h>
}

#include "base/text.h"
#include "base/uuid.h"
#include "triage/document.h"
#include "triage/predicate.h"

namespace nixie::triage {
namespace {

std::vector<jv> documents_of(const std::vector<TestLetter>& letters) {
  std::vector<jv> documents;
  for (const TestLetter& letter : letters) {
    const std::string text = document_of(letter.view());
    documents.push_back(jv_parse_sized(text.data(), static_cast<int>(text.size())));
    EXPECT_TRUE(jv_is_valid(documents.back())) << text;
  }
  return documents;
}

// The positions of the documents for which `where` gives true. Anything but one boolean fails the test.
std::vector<std::size_t> select(const std::string& where, const std::vector<jv>& documents) {
  std::vector<std::size_t> selected;
  jq_state* jq = jq_init();
  const bool compiled = jq_compile(jq, where.c_str()) != 0;
  EXPECT_TRUE(compiled) << where;
  for (std::size_t i = 0; compiled && i < documents.size(); ++i) {
    jq_start(jq, jv_copy(documents[i]), 0);
    const jv result = jq_next(jq);
    const jv more = jq_next(jq);
    const jv_kind kind = jv_get_kind(result);
    const bool one_boolean = (kind == JV_KIND_TRUE || kind == JV_KIND_FALSE) && jv_is_valid(more) == 0;
    jv_free(result);
    jv_free(more);
    if (kind == JV_KIND_TRUE) selected.push_back(i);
    if (one_boolean) continue;
    ADD_FAILURE() << where << " is not one boolean for letter " << i;
    break;
  }
  jq_teardown(&jq);
  return selected;
}

// Fails the test unless a server can run the expression, and selects the same letters by it.
void check_predicate(const std::string& where, const std::vector<TestLetter>& letters,
                     const std::vector<std::size_t>& selected) {
  const auto predicate = Predicate::parse(where);
  ASSERT_TRUE(predicate) << where;
  for (std::size_t i = 0; i < letters.size(); ++i) {
    ASSERT_EQ(predicate->selects(letters[i].view()), std::ranges::binary_search(selected, i))
        << where << " on " << letters[i].body;
  }
}

}  // namespace

std::string Dice::uuid() {
  return Uuid::derive(engine_(), 0).text();
}

std::string in_sns_envelope(const std::string& payload) {
  return boost::json::serialize(boost::json::object{{"Type", "Notification"},
                                                    {"MessageId", "5d0c"},
                                                    {"TopicArn", "arn:aws:sns:eu-west-1:000000000000:events"},
                                                    {"Message", payload},
                                                    {"Timestamp", "2026-03-01T10:00:00.000Z"}});
}

Report summarize(const std::vector<TestLetter>& letters) {
  Summarizer summarizer;
  for (const TestLetter& letter : letters) summarizer.add(letter.view());
  return summarizer.report();
}

std::vector<std::size_t> select_and_check(const std::string& where, const std::vector<TestLetter>& letters) {
  const std::vector<jv> documents = documents_of(letters);
  std::vector<std::size_t> selected = select(where, documents);
  check_predicate(where, letters, selected);
  for (const jv document : documents) jv_free(document);
  return selected;
}

CheckedReport summarize_and_check(const std::vector<TestLetter>& letters) {
  CheckedReport report{summarize(letters), std::vector<std::size_t>(letters.size())};
  const std::vector<jv> documents = documents_of(letters);
  std::vector<int> selections(letters.size());
  for (std::size_t index = 0; index < report.causes.size(); ++index) {
    const Cause& cause = report.causes[index];
    const std::vector<std::size_t> selected = select(cause.where, documents);
    check_predicate(cause.where, letters, selected);
    EXPECT_TRUE(cause.exact) << cause.where;
    EXPECT_EQ(selected.size(), cause.count) << cause.where;
    EXPECT_EQ(printable(cause.where + cause.label), cause.where + cause.label);
    EXPECT_EQ(cause.sample.id, "id") << cause.where;
    for (const std::size_t letter : selected) {
      ++selections[letter];
      report.cause_of[letter] = index;
    }
  }
  for (const jv document : documents) jv_free(document);
  EXPECT_EQ(std::ranges::count(selections, 1), std::ssize(letters)) << outline(report);
  EXPECT_EQ(report.total, letters.size());
  return report;
}

std::string outline(const Report& report) {
  std::string text;
  for (const Cause& cause : report.causes) text += fmt::format("{} {}\n", cause.count, cause.label);
  return text;
}

}  // namespace nixie::triage
