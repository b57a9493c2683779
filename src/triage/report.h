#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace nixie::triage {

// How many messages have one source, or one reason. The name is empty for those that have none.
struct Share {
  std::string name;
  std::uint64_t count = 0;

  bool operator==(const Share&) const = default;
};

struct Sample {
  std::string id;
  std::string payload;               // its first 1,024 bytes at most
  bool truncated = false;            // whether the payload is longer
  std::optional<std::string> error;  // unmasked

  bool operator==(const Sample&) const = default;
};

// Dead letters that seem to have died of the same thing. Its texts are UTF-8 and come from messages: all but `label`
// and `where`, which hold no control characters, need printable() on their way to a terminal.
struct Cause {
  enum class Kind : std::uint8_t {
    error,        // they recorded the same error
    payload,      // they recorded none, and their content sets them apart
    unexplained,  // nothing sets them apart, other than their source
  };

  Kind kind = Kind::unexplained;
  std::string label;  // one short line
  std::string where;  // the jq expression that selects them from document_of(); may hold any quote
  std::uint64_t count = 0;
  bool exact = true;                 // if not, `where` may select another number of messages than `count`
  std::optional<Timestamp> first;    // of the times of death, or of sending where that is unknown
  std::optional<Timestamp> last;     // likewise
  std::optional<Timestamp> expires;  // the earliest
  std::vector<Share> sources;        // largest first
  std::vector<Share> reasons;        // largest first; empty without death records
  Sample sample;

  bool operator==(const Cause&) const = default;
};

// How many died, or else were sent, in each of 30 to 120 steps of time. Empty if no time is known.
struct Timeline {
  Timestamp start;
  Duration step{};
  std::vector<std::uint64_t> counts;

  bool operator==(const Timeline&) const = default;
};

// Each message is in exactly one cause. Causes come in the order of their kinds, the largest first within a kind,
// except that "other errors" is the last of its kind.
struct Report {
  std::uint64_t total = 0;
  std::vector<Share> sources;  // largest first
  std::vector<Cause> causes;
  Timeline timeline;

  bool operator==(const Report&) const = default;
};

// One line, as docs/why.md describes it.
[[nodiscard]] std::string to_json(const Report& report);
[[nodiscard]] Fallible<Report> report_from_json(std::string_view text);

}  // namespace nixie::triage
