#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace attnsim {

template <std::integral T>
constexpr T ceil_div(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// Rounds up a value that is not negative. It avoids std::ceil, which is a library call on plain x86-64.
constexpr std::uint64_t whole_above(double value) {
  const auto whole = static_cast<std::int64_t>(value);
  return whole + (static_cast<double>(whole) < value ? 1 : 0);
}

}  // namespace attnsim
