#pragma once

#include <bit>
#include <chrono>
#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <utility>

#include <boost/pfr/core.hpp>

#include "base/bytes.h"

// Plain values as bytes, between processes of one build. Not for stored records: the layout follows the declaration.
// A value is a number, enumeration, time, string, Bytes, a type with `write` and `read`, or an optional, container,
// pair, tuple or plain struct of those.
namespace nixie {

template <class T>
void pack(ByteWriter& out, const T& value) {
  const auto pack_each = [&](const auto&... members) { (pack(out, members), ...); };
  if constexpr (std::integral<T> || std::is_enum_v<T>) {
    out.number(static_cast<std::uint64_t>(value));
  } else if constexpr (std::same_as<T, double>) {
    out.fixed(std::bit_cast<std::uint64_t>(value));
  } else if constexpr (std::same_as<T, std::string>) {
    out.text(value);
  } else if constexpr (requires { T::read(std::declval<ByteReader&>()); }) {
    value.write(out);
  } else if constexpr (requires { value.time_since_epoch(); }) {
    pack(out, value.time_since_epoch());
  } else if constexpr (requires { typename T::period; }) {
    pack(out, value.count());
  } else if constexpr (std::same_as<T, Bytes> || requires { value.has_value(); }) {
    out.flag(static_cast<bool>(value));
    if (value) pack(out, *value);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply(pack_each, value);
  } else if constexpr (std::ranges::range<T>) {
    static_assert(!std::ranges::view<T>, "a view would outlive what it points to");
    out.number(value.size());
    for (const auto& item : value) pack(out, item);
  } else {
    std::apply(pack_each, boost::pfr::structure_tie(value));
  }
}

// Throws DamagedRecord.
template <class T>
[[nodiscard]] T unpack(ByteReader& in) {
  if constexpr (std::integral<T> || std::is_enum_v<T>) {
    return static_cast<T>(in.number());
  } else if constexpr (std::same_as<T, double>) {
    return std::bit_cast<double>(in.fixed());
  } else if constexpr (std::same_as<T, std::string>) {
    return T(in.text());
  } else if constexpr (requires { T::read(in); }) {
    return T::read(in);
  } else if constexpr (requires(T time) { time.time_since_epoch(); }) {
    return T(unpack<typename T::duration>(in));
  } else if constexpr (requires { typename T::period; }) {
    return T(unpack<typename T::rep>(in));
  } else if constexpr (std::same_as<T, Bytes>) {
    return in.flag() ? share(unpack<std::string>(in)) : nullptr;
  } else if constexpr (requires(T value) { value.has_value(); }) {
    return in.flag() ? T(unpack<typename T::value_type>(in)) : T();
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    // Braces are evaluated from left to right.
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return T{unpack<std::remove_const_t<std::tuple_element_t<Index, T>>>(in)...};
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (std::ranges::range<T>) {
    T items;
    for (std::uint64_t left = in.number(); left > 0; --left)
      items.insert(items.end(), unpack<typename T::value_type>(in));
    return items;
  } else {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return T{unpack<boost::pfr::tuple_element_t<Index, T>>(in)...};
    }(std::make_index_sequence<boost::pfr::tuple_size_v<T>>());
  }
}

template <class T>
[[nodiscard]] std::string packed(const T& value) {
  std::string bytes;
  ByteWriter out(bytes);
  pack(out, value);
  return bytes;
}

template <class T>
[[nodiscard]] T unpacked(std::string_view bytes) {
  ByteReader in(bytes);
  return unpack<T>(in);
}

}  // namespace nixie
