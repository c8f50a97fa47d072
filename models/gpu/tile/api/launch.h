// A grid of CTAs, and what each of them needs.
#pragma once

#include <string>

#include "models/gpu/tile/api/warp_group.h"

namespace attnsim::gpu {

struct SharedArray {
  std::string name;
  std::uint32_t rows = 0;
  std::uint32_t row_bytes = 0;
  std::uint32_t stages = 1;
  bool swizzled = true;              ///< If not, bank conflicts follow from `row_bytes`.
  Element element = Element::kBf16;  ///< What the tensor cores take it to hold.

  std::uint64_t stage_bytes() const { return std::uint64_t{rows} * row_bytes; }
};

struct BarrierArray {
  std::string name;
  std::uint32_t threads = 0;  ///< The arrivals that complete a phase.
  std::uint32_t stages = 1;
  bool named = false;
};

struct Launch {
  std::string name;
  std::uint64_t ctas = 1;
  std::vector<std::string> groups = {"warps"};  ///< A name for each warp group of a CTA.
  std::uint32_t registers = 128;                ///< For each thread.
  /// It may start before the launch ahead of it has finished, and calls wait_for_previous_launch.
  bool dependent = false;
  std::function<Task(WarpGroup&)> body;
  std::vector<SharedArray> arrays;
  std::vector<BarrierArray> barriers;

  Shared shared(SharedArray array) {
    const Shared whole = {static_cast<std::uint32_t>(arrays.size()), 0, 0, array.rows, 0, array.row_bytes};
    arrays.push_back(std::move(array));
    return whole;
  }
  Barrier mbarrier(std::string label, std::uint32_t threads, std::uint32_t stages = 1) {
    barriers.push_back({std::move(label), threads, stages, false});
    return {static_cast<std::uint32_t>(barriers.size() - 1), 0};
  }
  Barrier named_barrier(std::string label, std::uint32_t threads, std::uint32_t stages = 1) {
    barriers.push_back({std::move(label), threads, stages, true});
    return {static_cast<std::uint32_t>(barriers.size() - 1), 0};
  }
};

}  // namespace attnsim::gpu
