#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/nixie.h"
#include "redrive/letter.h"

namespace nixie::redrive {

// Where letters come from. Each letter that it hands out comes back through keep() or remove(), unless a sink moved it.
// No function waits for the network: replies are handled while the connection runs, and show up in `report`.
class Source {
 public:
  struct Report {
    std::vector<Letter> arrived;       // the reader takes these
    std::vector<std::string> removed;  // and these keys
    std::uint64_t skipped = 0;         // and this count of letters that the server found not to be selected
    std::optional<Failure> fatal;
    bool exhausted = false;
    std::uint64_t expected = 0;   // how many there were at the start; 0 if unknown
    std::uint64_t unreached = 0;  // of those, how many were never read
    std::string why_unreached;
    std::string why_undeleted;
    std::uint64_t newcomers = 0;  // arrived after the start, and were left
    std::uint64_t bounced = 0;    // of those, how many this run had redriven

    // The first fatal error is the one that explains the others.
    void fail(const Failure& error) { fatal = fatal.value_or(error); }
  };

  struct Traits {
    bool removes = false;            // false for a file
    bool kept_blocks_group = false;  // a kept letter must not be overtaken
  };

  explicit Source(Traits traits) : traits(traits) {}
  virtual ~Source() = default;

  // Reads on, if `room` is more than the letters that it has already asked for.
  virtual void read(std::size_t room) = 0;

  virtual void keep(const Letter& /*letter*/) {}

  // `new_id` is its id at its destination; empty if it has none.
  virtual void remove(const Letter& /*letter*/, const std::string& /*new_id*/) {}

  // Starts the removals and renewals that are due.
  virtual void tend() {}

  // How many removals are under way.
  [[nodiscard]] virtual std::size_t removing() const { return 0; }

  // Gives up what it holds. Call it, with tend(), until it says that no call is open.
  [[nodiscard]] virtual bool close() { return true; }

  const Traits traits;
  Report report;
};

}  // namespace nixie::redrive
