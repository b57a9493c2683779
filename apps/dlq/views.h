#pragma once

#include <string>
#include <vector>

#include "options.h"
#include "redrive/edit.h"
#include "redrive/pipeline.h"
#include "terminal.h"
#include "triage/report.h"

// Results, as text for people and as JSON.
namespace nixie::dlq {

[[nodiscard]] std::string report_text(const triage::Report& report, Timestamp now);

// What an edit would do to one message.
struct Preview {
  std::string id;
  std::vector<redrive::Difference> differences;
};

struct Summary {
  redrive::Outcome outcome;
  const redrive::Target* target = nullptr;  // null for a file alone
  std::vector<Preview> previews;
  std::string journal;   // its path; empty if none was written
  std::string saved_in;  // a drain's file
};

[[nodiscard]] std::string summary_json(const Options& options, const Summary& summary);

// Notes on what was kept, failed or is in doubt.
void note_reasons(const redrive::Outcome& outcome);

// Prints the summary, with the balance last.
[[nodiscard]] Fallible<Status> conclude(const Options& options, const Summary& summary);

}  // namespace nixie::dlq
