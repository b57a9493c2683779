#pragma once

#include <memory>

#include "triage/dead_letter.h"
#include "triage/report.h"

namespace nixie::triage {

// Groups dead letters by cause in one pass, in bounded memory; docs/why.md has the method and the limits.
// The same messages in the same order give the same report. Not thread-safe, but it may move between threads.
class Summarizer {
 public:
  Summarizer();
  Summarizer(Summarizer&&) noexcept;
  Summarizer& operator=(Summarizer&&) noexcept;
  ~Summarizer();

  // Give each message once. Takes a few microseconds for each KiB, and accepts any bytes.
  void add(const DeadLetter& letter);

  // Of all that were added so far. Can take a second or two: keep it off a thread that others wait for.
  [[nodiscard]] Report report() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nixie::triage
