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

}  // namespace nixie::alarm
