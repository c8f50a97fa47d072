// Turns random bits into standard normal values. A draw has 16 bits: a sign, and one of 32,768 evenly spaced quantiles.
#pragma once

#include <cstdint>
#include <span>

namespace attnsim {

/// The draws must be a multiple of this many.
inline constexpr std::size_t kDrawsAtOnce = 32;

/// Writes the bf16 value nearest to each draw's quantile, two bytes each. They may take the draws' place.
void shape_draws(std::span<const std::uint16_t> draws, std::uint8_t* codes);
/// The same, in the way that every host has.
void shape_draws_by_table(std::span<const std::uint16_t> draws, std::uint8_t* codes);
/// Whether `shape_draws` has a quicker way on this host.
bool shapes_draws_by_polynomial();

}  // namespace attnsim
