#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <gtest/gtest.h>

#include "triage/causes/test_queue.h"
#include "triage/marks.h"
#include "triage/text.h"

namespace nixie::triage {
namespace {

namespace json = boost::json;

struct Draft {
  Dice& dice;
  std::size_t serial;
  json::object body;
  TestLetter letter;  // its body, if set, replaces the JSON
};
using Change = std::function<void(Draft&)>;

// `count` messages that `change` breaks, and the start of the label they should get; none for strays.
struct Fault {
  int count;
  std::string label;
  Change change = [](Draft&) {};
};

struct Incident {
  std::string name;
  Change traffic;
  std::vector<Fault> faults;
};

void PrintTo(const Incident& incident, std::ostream* out) {
  *out << incident.name;
}

Change set(const char* key, const json::value& value) {
  return [=](Draft& draft) { draft.body[key] = value; };
}
Change erase(const char* key) {
  return [=](Draft& draft) { draft.body.erase(key); };
}
Change text(const char* body) {
  return [=](Draft& draft) { draft.letter.body = body + std::to_string(draft.serial); };
}
Change operator+(const Change& first, const Change& second) {
  return [=](Draft& draft) { first(draft), second(draft); };
}

void add_orders(Draft& draft) {
  Dice& dice = draft.dice;
  draft.body = {{"id", 9007199254740993 + static_cast<std::int64_t>(draft.serial)},
                {"trace", dice.uuid()},
                {"at", fmt::format("2026-03-01T10:{:02}:{:02}Z", dice.below(60), dice.below(60))},
                {"version", 2},
                {"mode", dice.pick({"fast", "fast", "safe", "batch"})},
                {"amount", static_cast<double>(1 + dice.below(20000)) / 100},
                {"currency", dice.pick({"USD", "USD", "USD", "USD", "EUR", "EUR", "GBP"})},
                {"tenant", fmt::format("t-{}", dice.below(12))},
                {"gift", dice.percent(10)}};
  draft.letter.source = dice.pick({"orders", "orders", "billing"});
  if (dice.percent(18)) draft.letter.attributes.push_back({"blob", "Binary", "\xff" + dice.uuid()});
}

// Optional, nullable, skewed and related fields, none of them at fault.
void add_clutter(Draft& draft) {
  Dice& dice = draft.dice;
  const std::int64_t shop = dice.below(1 + dice.below(9));
  draft.body["shop"] = shop;
  draft.body["region"] = shop % 3 == 0 ? "eu" : "us";
  draft.body["coupon"] = dice.percent(70) ? json::value() : json::value(dice.pick({"SPRING", "VIP"}));
  draft.body["retries"] = dice.percent(85) ? 0 : dice.below(4);
  if (dice.percent(30)) draft.body["note"] = dice.pick({"", "leave at door", "call first"});
  if (dice.percent(60)) draft.body["shipping"] = {{"speed", dice.pick({"air", "road"})}, {"zone", dice.below(4)}};
}

void add_nesting(Draft& draft) {
  Dice& dice = draft.dice;
  draft.body["customer"] = {{"tier", dice.pick({"free", "pro", "team"})},
                            {"address", json::object{{"zip", std::to_string(10000 + dice.below(80000))}}}};
  json::array items;
  for (std::int64_t i = dice.below(4); i >= 0; --i)
    items.push_back({{"sku", dice.uuid()}, {"price", 1 + dice.below(90)}});
  draft.body["items"] = items;
}

// Each source has fields of its own.
void add_two_schemas(Draft& draft) {
  const bool order = draft.letter.source == "orders";
  draft.body["type"] = order ? "order.placed" : "invoice.due";
  draft.body[order ? "order" : "invoice"] = draft.dice.uuid();
  draft.body[order ? "carrier" : "terms"] = draft.dice.pick({"a", "b"});
}

// Made as a simple test script would: every field cycles.
void add_cycles(Draft& draft) {
  const std::size_t i = draft.serial;
  draft.body = {{"id", i}, {"mode", "good"}, {"amount", 10 + i % 90}, {"tenant", fmt::format("t-{}", i % 7)}};
  draft.body["currency"] = i % 2 == 0 ? "USD" : "EUR";
  draft.letter.source = i % 4 == 0 ? "billing" : "orders";
  draft.letter.group = fmt::format("g{}", i % 5);
}

json::object& last_item(Draft& draft) {
  return draft.body["items"].as_array().back().as_object();
}

std::vector<Fault> three_faults(int modes, int amounts, int tenants, int strays = 0) {
  return {{modes, R"(mode = "bad")", set("mode", "bad")},
          {amounts, "amount is null", set("amount", nullptr)},
          {tenants, R"(tenant = "acme")", set("tenant", "acme")},
          {strays, ""}};
}

void add_contacts(Draft& draft) {
  Dice& dice = draft.dice;
  draft.body["email"] = fmt::format("user{}@{}", dice.below(90000), dice.pick({"example.com", "mail.example.org"}));
  draft.body["due"] = fmt::format("2026-{:02}-{:02}", 1 + dice.below(12), 1 + dice.below(28));
  draft.body["serial"] = draft.serial;
}

Change draw(const char* key, std::int64_t least, std::size_t spread) {
  return [=](Draft& draft) { draft.body[key] = least + draft.dice.below(spread); };
}
Change draw_text(const char* key, const char* format) {
  return [=](Draft& draft) { draft.body[key] = fmt::format(fmt::runtime(format), draft.dice.below(9000)); };
}

std::vector<Incident> incidents() {
  const Change orders = add_orders;
  const Change cluttered = orders + add_clutter;
  const Change nested = cluttered + add_nesting;
  const Change two_schemas = cluttered + add_two_schemas;
  const Change fifo = orders + [](Draft& d) { d.letter.group = fmt::format("g{}", d.dice.below(5)); };
  const Change with_app = cluttered + [](Draft& d) {
    d.letter.attributes.push_back({"app-version", "String", d.dice.pick({"4.1", "4.2", "4.3"})});
  };
  const Fault tenant = {200, R"(tenant = "acme")", set("tenant", "acme")};
  const Fault null_amount = {150, "amount is null", set("amount", nullptr)};
  const Change contacts = cluttered + add_contacts;
  const Fault bad_mode = {120, R"(mode = "bad")", set("mode", "bad")};
  const auto large_amounts = [](int count) { return Fault{count, "amount >= ", draw("amount", 5000, 90000)}; };
  const auto pounds_in_batches = [](int count) {
    return Fault{count, R"(currency = "GBP" where mode = "batch")", set("currency", "GBP") + set("mode", "batch")};
  };
  return {
      {"ThreeCauses", orders, three_faults(2000, 1500, 1000)},
      {"ThreeCausesInFifo", fifo, three_faults(200, 170, 130)},
      {"ThreeCausesInClutter", nested, three_faults(150, 150, 200)},
      {"ThreeCausesInTwoSchemas", two_schemas, three_faults(250, 150, 100)},
      {"ThreeCausesInCycles", add_cycles, three_faults(167, 167, 166)},
      {"ThreeCausesAndStrays", cluttered, three_faults(300, 250, 200, 150)},
      {"VeryUnequal", cluttered, three_faults(2900, 6, 40)},
      {"DominantTenant", cluttered, three_faults(30, 12, 2000)},
      {"Thirty", orders, three_faults(12, 9, 9)},
      {"Six", orders, {{3, "amount is null", set("amount", nullptr)}, {3, ""}}},
      {"One", orders, {{1, "amount is null", set("amount", nullptr)}}},
      {"MissingField", cluttered, {{300, "currency is missing", erase("currency")}, tenant}},
      {"WrongType", cluttered, {{300, "amount is a string", set("amount", "12.50")}, tenant}},
      {"Negative",
       cluttered,
       {{90, "amount is negative", [](Draft& d) { d.body["amount"] = -1 - d.dice.below(999); }}, tenant}},
      {"SchemaVersion", cluttered, {{400, "version = 3", set("version", 3)}, null_amount}},
      {"RenamedField",
       cluttered,
       {{300, "version = 3", set("version", 3) + erase("amount") + set("total", 5)},
        {100, R"(mode = "turbo")", set("mode", "turbo")},
        tenant}},
      {"TwoPlainValues",
       cluttered,
       {{300, "version = 1", set("version", 1)}, {80, R"(currency = "XBT")", set("currency", "XBT")}}},
      {"TwoBadTenants", cluttered, {tenant, {120, R"(tenant = "initech")", set("tenant", "initech")}, null_amount}},
      {"NotJson",
       cluttered,
       {{40, "body is malformed", text(R"({"id": )")}, {25, "body is text", text("<html>502 ")}, null_amount, tenant}},
      {"NestedFields",
       nested,
       {{200, "customer.address.zip is empty", [](Draft& d) { d.body["customer"].at("address").at("zip") = ""; }},
        {100, R"(customer.tier = "legacy")", [](Draft& d) { d.body["customer"].at("tier") = "legacy"; }},
        null_amount}},
      {"InsideArrays",
       nested,
       {{200, "items[].price is null", [](Draft& d) { last_item(d)["price"] = nullptr; }},
        {100, "items[].sku is missing", [](Draft& d) { last_item(d).erase("sku"); }},
        tenant}},
      {"AttributeValue",
       with_app,
       {{250, R"(attributes["app-version"] = "5.0")", [](Draft& d) { d.letter.attributes.back().value = "5.0"; }},
        null_amount}},
      {"SixCauses",
       nested,
       {tenant,
        null_amount,
        {300, R"(mode = "bad")", set("mode", "bad")},
        {60, "trace is missing", erase("trace")},
        {35, "customer is a string", set("customer", "c-1")},
        {20, "version = 9", set("version", 9)}}},
      {"OneNullCause", cluttered, {null_amount}},
      {"OneTenantCause", cluttered, {tenant}},
      {"OneTenantAndStrays", cluttered, {tenant, {20, ""}}},
      {"OnePlaceholder", cluttered, {{100, R"(trace = "undefined")", set("trace", "undefined")}, {100, ""}}},
      {"OneCausePerSource",
       cluttered,
       {{200, R"(mode = "bad")", set("mode", "bad") + [](Draft& d) { d.letter.source = "orders"; }},
        {100, "amount is null", set("amount", nullptr) + [](Draft& d) { d.letter.source = "billing"; }}}},
      {"AboveABound", contacts, {null_amount, bad_mode, large_amounts(100)}},
      {"AboveABoundAndStrays", contacts, {null_amount, bad_mode, tenant, large_amounts(60), {60, ""}}},
      {"MostlyAboveABound", contacts, {null_amount, bad_mode, large_amounts(700)}},
      {"BelowABound", contacts + draw("age", 18, 70), {null_amount, tenant, {90, "age < 18", draw("age", 1, 17)}}},
      {"LackingACharacter", contacts, {null_amount, tenant, {80, R"(email lacks "@")", draw_text("email", "u{}.com")}}},
      {"AnotherFormat", contacts, {bad_mode, tenant, {80, R"(due has "/")", draw_text("due", "03/01/{}")}}},
      {"TwoFieldsTogether", contacts, {null_amount, tenant, pounds_in_batches(100)}},
      {"MostlyTwoFieldsTogether", contacts, {null_amount, tenant, pounds_in_batches(600)}},
      {"AnIdMostlyMissingAndStrays", contacts, {{400, "trace is missing", erase("trace")}, bad_mode, {40, ""}}},
      {"StraysThatComeLater", contacts, {null_amount, bad_mode, tenant, {200, ""}}},
      {"ATenantWithSmallAmounts", contacts, {{300, tenant.label, tenant.change + draw("amount", 1, 60)}, {200, ""}}},
      {"Noise", orders, {{2000, ""}}},
      {"NoiseInClutter", nested, {{2000, ""}}},
      {"NoiseInTwoSchemas", two_schemas, {{1000, ""}}},
      {"NoiseInCycles", add_cycles, {{500, ""}}},
      {"NoiseOfForty", nested, {{40, ""}}},
      {"NoiseOfTen", cluttered, {{10, ""}}},
  };
}

struct Queue {
  std::vector<TestLetter> letters;
  std::vector<const Fault*> faults;
};

Queue make_queue(const Incident& incident, std::uint64_t seed) {
  Dice dice(seed);
  Queue queue;
  for (const Fault& fault : incident.faults) queue.faults.insert(queue.faults.end(), fault.count, &fault);
  // With an even seed the faults come one after another.
  for (std::size_t i = queue.faults.size(); i > 1 && seed % 2 == 1; --i) {
    std::swap(queue.faults[i - 1], queue.faults[dice.below(i)]);
  }
  for (const Fault* fault : queue.faults) {
    Draft draft{dice, queue.letters.size()};
    (incident.traffic + fault->change)(draft);
    if (draft.letter.body.empty()) draft.letter.body = json::serialize(draft.body);
    if (dice.percent(11)) draft.letter.body = in_sns_envelope(draft.letter.body);
    queue.letters.push_back(std::move(draft.letter));
  }
  return queue;
}

testing::AssertionResult finds_the_faults(const Report& report, const Incident& incident) {
  const auto is_payload = [](const Cause& cause) { return cause.kind == Cause::Kind::payload; };
  std::ptrdiff_t planted = 0;
  for (const Fault& fault : incident.faults) {
    if (fault.label.empty()) continue;
    ++planted;
    if (std::ranges::none_of(report.causes, [&](const Cause& cause) {
          return is_payload(cause) && cause.label.starts_with(fault.label) && std::cmp_equal(cause.count, fault.count);
        })) {
      return testing::AssertionFailure() << "missed " << fault.label << " in\n" << outline(report);
    }
  }
  if (std::ranges::count_if(report.causes, is_payload) == planted) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "a false cause in\n" << outline(report);
}

std::uint64_t seeds() {
  const char* wanted = std::getenv("NIXIE_INCIDENT_SEEDS");
  return wanted != nullptr ? std::stoul(wanted) : 2;
}

class Incidents : public testing::TestWithParam<Incident> {};

TEST_P(Incidents, EachExpressionSelectsTheMessagesOfOneFault) {
  const Queue queue = make_queue(GetParam(), 1);
  const CheckedReport report = summarize_and_check(queue.letters);
  ASSERT_TRUE(finds_the_faults(report, GetParam()));
  for (std::size_t i = 0; i < queue.letters.size(); ++i) {
    ASSERT_TRUE(report.causes[report.cause_of[i]].label.starts_with(queue.faults[i]->label)) << queue.letters[i].body;
  }
}

TEST_P(Incidents, AreFoundWithOtherSeeds) {
  for (std::uint64_t seed = 2; seed < 2 + seeds(); ++seed) {
    EXPECT_TRUE(finds_the_faults(summarize(make_queue(GetParam(), seed).letters), GetParam())) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(, Incidents, testing::ValuesIn(incidents()), testing::PrintToStringParamName());

// Fields f0, f1 and so on of random kinds, and a random fault in each of the first few.
Incident random_incident(Dice& dice, int faults) {
  Incident incident{"", [](Draft&) {}, {{faults == 0 ? 300 : 0, ""}}};
  for (std::int64_t i = 0, fields = 6 + dice.below(12); i < fields; ++i) {
    const std::string key = fmt::format("f{}", i);
    const std::int64_t variety = std::array{1, 2, 3, 5, 20, 100000}[dice.below(6)];
    const bool skewed = dice.percent(50);
    const int nulls = i >= faults && dice.percent(25) ? 40 : 0;
    incident.traffic = incident.traffic + [=](Draft& d) {
      const std::int64_t value = d.dice.below(skewed ? 1 + d.dice.below(variety) : variety);
      d.body[key] = d.dice.percent(nulls) ? json::value() : json::value(fmt::format("v{}", value));
    };
    if (i >= faults) continue;
    const std::array<Fault, 4> kinds = {{{0, " is null", [=](Draft& d) { d.body[key] = nullptr; }},
                                         {0, " is missing", [=](Draft& d) { d.body.erase(key); }},
                                         {0, " is a number", [=](Draft& d) { d.body[key] = d.serial; }},
                                         {0, R"( = "w")", [=](Draft& d) { d.body[key] = "w"; }}}};
    const Fault& kind = kinds[dice.below(4)];
    incident.faults.push_back({10 << dice.below(6), key + kind.label, kind.change});
  }
  return incident;
}

TEST(Incident, RandomOnesAreFound) {
  for (std::uint64_t seed = 0; seed < 25 * seeds(); ++seed) {
    Dice dice(seed);
    const Incident incident = random_incident(dice, std::array{0, 3, 4, 5}[seed % 4]);
    EXPECT_TRUE(finds_the_faults(summarize(make_queue(incident, seed).letters), incident)) << "seed " << seed;
  }
}

TEST(Incident, SimpleCausesGetTheExpressionsThatAPersonWouldWrite) {
  const Report report = summarize(make_queue({"", add_orders, three_faults(200, 170, 130)}, 1).letters);
  ASSERT_EQ(report.causes.size(), 3);
  EXPECT_EQ(report.causes[0].where, R"(.body.mode == "bad")");
  EXPECT_EQ(report.causes[1].where, ".body.amount == null");
  EXPECT_EQ(report.causes[2].where, R"(.body.tenant == "acme")");
}

TEST(Incident, ABadTenantAlsoHasOtherFaults) {
  const Incident incident{"", add_orders, {{300, "", set("mode", "bad")}, {200, "", set("tenant", "t-3")}}};
  const CheckedReport report = summarize_and_check(make_queue(incident, 1).letters);
  EXPECT_EQ(outline(report), "300 mode = \"bad\"\n200 tenant = \"t-3\"\n");
  EXPECT_EQ(report.causes.at(1).where, R"(.body.tenant == "t-3" and (.body.mode == "bad" | not))");
}

TEST(Incident, ACauseTooSmallForTheSurveyIsFoundAndCounted) {
  Incident incident{"", add_cycles, three_faults(40000, 20000, 2)};
  incident.faults.back() = {3, "version = 9", set("version", 9)};
  incident.traffic = incident.traffic + set("version", 1);
  const Report report = summarize(make_queue(incident, 2).letters);
  EXPECT_TRUE(finds_the_faults(report, incident));
  for (const Cause& cause : report.causes) EXPECT_EQ(cause.sample.id, "id") << cause.label;
}

TEST(Incident, ABoundAndAFormatAreExactAmongMoreValuesThanHaveCodes) {
  const Incident incident{
      "",
      Change(add_cycles) + draw("weight", 1, 1'000'000) + [](Draft& d) { d.body["sku"] = d.dice.uuid(); },
      {{2500, R"(mode = "bad")", set("mode", "bad")},
       {2500, "amount is null", set("amount", nullptr)},
       {200, "weight >= 2000000", draw("weight", 2'000'000, 1'000'000)},
       {200, "sku has a space", draw_text("sku", "a-{} ")}}};
  EXPECT_TRUE(finds_the_faults(summarize_and_check(make_queue(incident, 2).letters), incident));
}

TEST(Incident, EachCharacterIsFoundByJqAsItIsCounted) {
  std::vector<TestLetter> letters = {{.body = R"({"text": "\u00e9"})"}, {.body = R"({"text": "\ud83d\ude00"})"}};
  for (int c = 0; c < 0x80; ++c) letters.push_back({.body = fmt::format(R"({{"text": "\u{:04x}"}})", c)});
  std::size_t found = 0;
  for (const Mark& mark : all_marks)
    found += select_and_check(fmt::format(".body.text | test({})", quote(mark.regex)), letters).size();
  EXPECT_EQ(found, letters.size());
}

TEST(Incident, ValuesThatAllShareAreNamedButNotBlamed) {
  std::vector<TestLetter> letters = make_queue({"", add_orders, {{50, "", set("mode", "bad")}}}, 1).letters;
  for (TestLetter& letter : letters) letter.source.clear();
  const CheckedReport report = summarize_and_check(letters);
  EXPECT_EQ(outline(report), "50 all have version = 2, mode = \"bad\"\n");
  EXPECT_EQ(report.causes.at(0).kind, Cause::Kind::unexplained);
}

}  // namespace
}  // namespace nixie::triage
