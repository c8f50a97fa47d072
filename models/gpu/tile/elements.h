// Between floats and the bytes of each Element.
#pragma once

#include <cstdint>
#include <span>

#include "models/gpu/tile/api/types.h"

namespace attnsim::gpu {

/// To the nearest, ties to even. e4m3 saturates.
void encode_elements(std::span<const float> values, Element element, std::uint8_t* bytes);
void decode_elements(const std::uint8_t* bytes, Element element, std::span<float> values);
/// Leaves what encoding and then decoding would.
void round_elements(std::span<float> values, Element element);

}  // namespace attnsim::gpu
