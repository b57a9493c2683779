#pragma once

#include <string>

#include "aws/encode.h"
#include "aws/iso_time.h"

// For the JSON documents that alarms send and keep.
namespace nixie::alarm {

// A structure whose members a function lists.
template <class Members>
struct Object {
  Members describe;
};
template <class Members>
Object(Members) -> Object<Members>;

// 2027-01-04T01:02:03.456+0000
[[nodiscard]] inline std::string document_time(Timestamp time) {
  std::string text = aws::iso_time(time);
  return text.replace(text.size() - 1, 1, "+0000");
}

}  // namespace nixie::alarm
