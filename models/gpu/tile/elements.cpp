#include "models/gpu/tile/elements.h"

#include <cstring>

#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/math/row_math.h"
#include "models/common/numbers/minifloat.h"
#include "models/common/numbers/vectorised.h"

namespace attnsim::gpu {

ATTNSIM_VECTORISED
void encode_elements(std::span<const float> values, Element element, std::uint8_t* __restrict bytes) {
  if (element == Element::kBf16) {
    narrow_to_bf16(values, bytes);
  } else if (element == Element::kE4m3) {
    for (std::size_t i = 0; i < values.size(); ++i) bytes[i] = to_e4m3(values[i]);
  } else {
    std::memcpy(bytes, values.data(), values.size_bytes());
  }
}

ATTNSIM_VECTORISED
void decode_elements(const std::uint8_t* __restrict bytes, Element element, std::span<float> values) {
  if (element == Element::kBf16) {
    widen_from_bf16(bytes, values);
  } else if (element == Element::kE4m3) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = from_e4m3(bytes[i]);
  } else {
    std::memcpy(values.data(), bytes, values.size_bytes());
  }
}

void round_elements(std::span<float> values, Element element) {
  if (element == Element::kBf16) {
    for (float& value : values) value = from_bf16(bf16_nearest_even(value));
  } else if (element == Element::kE4m3) {
    for (float& value : values) value = round_to_e4m3(value);
  }
}

}  // namespace attnsim::gpu
