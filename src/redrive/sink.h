#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "client/sqs.h"
#include "redrive/letter.h"

namespace nixie::redrive {

// What became of one letter.
struct Receipt {
  enum class State : std::uint8_t {
    done,
    gone,         // someone else took it from the queue first
    retry,        // this entry failed, and may succeed next time
    retry_call,   // the whole call did
    retry_alone,  // one letter of the batch may have spoiled it
    failed,
    fatal,  // and so would every other letter
  };

  State state = State::done;
  std::string text;       // its new id, or the reason
  bool in_doubt = false;  // it may have arrived all the same
  std::string log;        // for the file of --log; empty for none
};

// Where letters go.
class Sink {
 public:
  enum class Effect : std::uint8_t {
    look,  // the letter stays where it is
    save,  // the source may remove it; a repeat is recognised
    send,  // likewise, but a repeat is a duplicate
    move,  // it has left the source, exactly once
  };

  struct Traits {
    Effect effect = Effect::look;
    std::size_t max_entries = 1000;
    std::size_t max_bytes = 4 << 20;
    std::size_t max_calls = 1;
    bool keeps_order = true;  // in one call, no letter arrives after an earlier one of its group has failed
  };

  using Done = std::move_only_function<void(std::vector<Receipt>)>;

  explicit Sink(Traits traits) : traits(traits) {}
  virtual ~Sink() = default;

  // The letters have one destination, and stay valid until `done` is called, which may be at once.
  virtual void deliver(std::span<const Letter> letters, Done done) = 0;

  const Traits traits;
};

}  // namespace nixie::redrive
