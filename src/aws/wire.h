#pragma once

#include <string>
#include <string_view>

// An action's request and reply are plain structs with one method, from which every protocol's codec works:
//
//   void describe(auto& field) {
//     field("QueueUrl", queue_url);
//     field(aws::Name{"AttributeNames", "AttributeName"}, attribute_names);
//   }
//
// A field is text, an integer, a double, a bool, a Timestamp, a Blob, such a struct, or an optional, vector or
// text-keyed map of those.
namespace nixie::aws {

struct Name {
  constexpr Name(const char* both) : json(both), query(both) {}
  constexpr Name(std::string_view in_json, std::string_view in_query, std::string_view map_key = "Name")
      : json(in_json), query(in_query), key(map_key) {}

  std::string_view json;
  std::string_view query;         // in SQS's Query protocol; for a list or a map, the name of each item
  std::string_view key = "Name";  // of a map's entries there
};

// Raw bytes, which travel as base64 except in CBOR.
struct Blob {
  std::string bytes;
};

// A list or map that is written even when it is empty.
template <class Collection>
struct EvenIfEmpty {
  Collection& collection;
};

template <class T>
inline constexpr bool is_even_if_empty = false;
template <class Collection>
inline constexpr bool is_even_if_empty<EvenIfEmpty<Collection>> = true;

template <class T>
concept WireMap = requires(T map) { map.begin()->second; };

template <class T>
concept WireList = !WireMap<T> && !std::is_convertible_v<T, std::string_view> && requires(T list) { list.begin(); };

}  // namespace nixie::aws
