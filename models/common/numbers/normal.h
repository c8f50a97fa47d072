// Endless streams of standard normal values, each exact in bf16 and the same on every host.
#pragma once

#include <cstdint>
#include <span>

namespace attnsim {

/// Fills `values` with the stream's values from index `first` onwards, each times `scale`.
void fill_normal(std::uint64_t stream, std::uint64_t first, std::span<float> values, float scale = 1);

}  // namespace attnsim
