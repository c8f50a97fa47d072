// Integers that carry their meaning, so that bytes given for cycles, or one kind of id for another, do not compile.
// Each converts to and from plain numbers, which keeps literals and formulas simple, but never to another such type.
#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>

namespace attnsim {

/// An unsigned integer whose meaning `Tag` names. Adding or subtracting integers keeps the meaning; products and
/// quotients are plain numbers.
template <typename Tag, std::unsigned_integral Integer>
class Tagged {
 public:
  constexpr Tagged() = default;
  constexpr Tagged(Integer value) : value_(value) {}
  template <typename OtherTag, typename OtherInteger>
  Tagged(Tagged<OtherTag, OtherInteger>) = delete;

  constexpr operator Integer() const { return value_; }
  constexpr Integer value() const { return value_; }

  constexpr Tagged& operator+=(Tagged other) { return *this = value_ + other.value_; }
  constexpr Tagged& operator-=(Tagged other) { return *this = value_ - other.value_; }
  constexpr Tagged& operator*=(std::integral auto factor) { return *this = value_ * factor; }
  constexpr Tagged& operator++() { return *this += 1; }
  constexpr Tagged& operator--() { return *this -= 1; }

  template <std::same_as<Tagged> Same>
  friend constexpr Tagged operator+(Same left, Same right) {
    return left.value_ + right.value_;
  }
  template <std::same_as<Tagged> Same>
  friend constexpr Tagged operator+(Same left, std::integral auto right) {
    return left.value_ + right;
  }
  template <std::same_as<Tagged> Same>
  friend constexpr Tagged operator+(std::integral auto left, Same right) {
    return left + right.value_;
  }
  template <std::same_as<Tagged> Same>
  friend constexpr Tagged operator-(Same left, Same right) {
    return left.value_ - right.value_;
  }
  template <std::same_as<Tagged> Same>
  friend constexpr Tagged operator-(Same left, std::integral auto right) {
    return left.value_ - right;
  }

  /// Lets nlohmann-json write it as a number.
  template <typename Json>
  friend void to_json(Json& json, Tagged tagged) {
    json = tagged.value_;
  }

 private:
  Integer value_ = 0;
};

template <typename Left, typename Right>
inline constexpr bool kMeanDifferentThings = false;
template <typename LeftTag, typename LeftInteger, typename RightTag, typename RightInteger>
inline constexpr bool kMeanDifferentThings<Tagged<LeftTag, LeftInteger>, Tagged<RightTag, RightInteger>> =
    !std::same_as<LeftTag, RightTag>;

template <typename Left, typename Right, typename = std::enable_if_t<kMeanDifferentThings<Left, Right>>>
void operator+(Left, Right) = delete;
template <typename Left, typename Right, typename = std::enable_if_t<kMeanDifferentThings<Left, Right>>>
void operator-(Left, Right) = delete;
template <typename Left, typename Right, typename = std::enable_if_t<kMeanDifferentThings<Left, Right>>>
bool operator==(Left, Right) = delete;
template <typename Left, typename Right, typename = std::enable_if_t<kMeanDifferentThings<Left, Right>>>
void operator<=>(Left, Right) = delete;

/// Clock cycles of the simulated chip: a moment, counted from the start of the run, or a duration.
using Cycle = Tagged<struct CycleTag, std::uint64_t>;
/// An amount of data that is moved or held. Addresses and offsets are plain numbers.
using Bytes = Tagged<struct BytesTag, std::uint64_t>;

}  // namespace attnsim

template <typename Tag, typename Integer>
struct std::numeric_limits<attnsim::Tagged<Tag, Integer>> : std::numeric_limits<Integer> {};

template <typename Tag, typename Integer>
struct std::hash<attnsim::Tagged<Tag, Integer>> : std::hash<Integer> {};

template <typename Tag, typename Integer>
struct fmt::formatter<attnsim::Tagged<Tag, Integer>> : fmt::formatter<Integer> {
  auto format(attnsim::Tagged<Tag, Integer> tagged, format_context& context) const {
    return formatter<Integer>::format(tagged.value(), context);
  }
};
