#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "redrive/letter.h"

namespace nixie::redrive {

struct Verdict {
  enum class Kind : std::uint8_t {
    take,
    keep,
    wait,  // keep it, and let no later letter of its group overtake it
    fail,
  };

  Kind kind = Kind::take;
  std::string reason;  // for the user; may be empty unless it failed
};

// One step of selecting, editing or routing. The first verdict that is not `take` stands.
using Stage = std::function<Verdict(Letter&)>;

}  // namespace nixie::redrive
