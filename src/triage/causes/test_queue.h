#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "triage/causes/summarizer.h"

namespace nixie::triage {

// The same on every standard library, which <random>'s distributions are not.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::size_t limit) { return static_cast<std::int64_t>(engine_() % limit); }
  bool percent(int chance) { return below(100) < chance; }
  const char* pick(const std::vector<const char*>& options) { return options[below(options.size())]; }
  std::string uuid();

 private:
  std::mt19937_64 engine_;
};

struct TestLetter {
  std::string body;
  std::string source = "orders";
  std::string group;
  aws::MessageAttributes attributes;
  std::string error;

  [[nodiscard]] DeadLetter view() const {
    return {.id = "id", .body = body, .attributes = attributes, .source = source, .group = group, .error = error};
  }
};

[[nodiscard]] std::string in_sns_envelope(const std::string& payload);

struct CheckedReport : Report {
  std::vector<std::size_t> cause_of;  // for each letter, the cause whose expression selects it
};

[[nodiscard]] Report summarize(const std::vector<TestLetter>& letters);

// The positions of the letters that libjq selects. Fails the test unless a server would select the same.
[[nodiscard]] std::vector<std::size_t> select_and_check(const std::string& where,
                                                        const std::vector<TestLetter>& letters);

// Also runs each expression in libjq, and fails the test unless each selects its count and each letter is selected
// once.
[[nodiscard]] CheckedReport summarize_and_check(const std::vector<TestLetter>& letters);

// One line for each cause: its count and label.
[[nodiscard]] std::string outline(const Report& report);

}  // namespace nixie::triage
