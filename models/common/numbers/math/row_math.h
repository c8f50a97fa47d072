// Arithmetic along rows of any length, built from basic operations alone so that every host gives the same bits.
#pragma once

#include <cstdint>
#include <span>

namespace attnsim {

/// Each value becomes 2^(scale * value - scale * offset).
void exp2_of_row(std::span<float> values, float scale, float offset);
float exp2_of(float value);
float tanh_of(float value);
/// Of a positive, finite value.
float log2_of(float value);

/// NaNs are passed over, as fmax does.
float max_of_row(std::span<const float> values, float at_least);
float sum_of_row(std::span<const float> values);
bool holds_nan(std::span<const float> values);

void narrow_to_bf16(std::span<const float> values, std::uint8_t* bytes);
void widen_from_bf16(const std::uint8_t* bytes, std::span<float> values);

}  // namespace attnsim
