#include "base/backoff.h"

namespace nixie {

Duration Backoff::ceiling(std::uint32_t earlier_tries) const {
  const bool capped = earlier_tries > 62 || base.count() > (cap.count() >> earlier_tries);
  return capped ? cap : Duration(base.count() << earlier_tries);
}

Duration Backoff::delay(std::uint32_t earlier_tries, std::uint64_t random) const {
  return Duration(random % (static_cast<std::uint64_t>(ceiling(earlier_tries).count()) + 1));
}

}  // namespace nixie
