#include "triage/dead_letter.h"

namespace nixie::triage {

std::string_view source_name(std::string_view arn) {
  for (int field = 0; field < 5; ++field) arn.remove_prefix(arn.find(':') + 1);
  constexpr std::string_view function = "function:";
  return arn.starts_with(function) ? arn.substr(0, arn.find(':', function.size())) : arn;
}

}  // namespace nixie::triage
