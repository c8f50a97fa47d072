#include "kernels/plan/outline.h"

#include <fmt/core.h>

namespace attnsim {

std::string MemoryNeeds::text() const {
  const auto size = [](std::uint64_t bytes) {
    const double mib = static_cast<double>(bytes) / (1U << 20);
    return mib < 1024 ? fmt::format("{:.1f} MiB", mib) : fmt::format("{:.1f} GiB", mib / 1024);
  };
  const std::string waste = cache_waste_bytes == 0 ? "" : fmt::format(" with {} more unused", size(cache_waste_bytes));
  return fmt::format("{} of weights and {} of cache{}, where the chip has {}", size(weight_bytes), size(cache_bytes),
                     waste, size(capacity_bytes));
}

}  // namespace attnsim
