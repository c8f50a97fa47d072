// What each operation waits for, how long it takes, and what it hands on. All of it is known when it is issued.
#pragma once

#include "base/arithmetic.h"
#include "models/tensix/compute/operations.h"
#include "models/tensix/compute/readiness.h"
#include "models/tensix/spec.h"

namespace attnsim::tensix {

struct Timing {
  Needs needs = {Need::kNothing, Need::kNothing};
  Needs hands_on = {Need::kSpare, Need::kSpare};  ///< Those of its needs that it uses up.
  std::uint32_t busy = 0;                         ///< The engine's cycles.
  std::uint32_t hands_on_after = 0;
  std::uint32_t arithmetic = 0;  ///< The cycles of the matrix or vector unit.
};

constexpr Timing busy_for(Cycle cycles) { return {.busy = static_cast<std::uint32_t>(cycles)}; }

inline Timing timing_of(const EngineSpec& spec, const Unpack& step) {
  const std::uint32_t a_bytes = step.src_a.format().bytes();
  const std::uint32_t b_bytes = step.src_b.format().bytes();
  const double streaming = std::max(std::max(a_bytes, b_bytes) / spec.unpack_bytes_per_cycle,
                                    (a_bytes + b_bytes) / spec.unpack_pair_bytes_per_cycle);
  const std::uint32_t cycles = (step.streamed ? spec.unpack_streamed_overhead_cycles : spec.unpack_overhead_cycles) +
                               std::max<Cycle>(spec.unpack_min_cycles, whole_above(streaming));
  return {.needs = {step.src_a ? Need::kFreeSrcA : Need::kNothing, step.src_b ? Need::kFreeSrcB : Need::kNothing},
          .hands_on = {step.src_a ? Need::kFreeSrcA : Need::kSpare, step.src_b ? Need::kFreeSrcB : Need::kSpare},
          .busy = cycles,
          .hands_on_after = cycles};
}

inline Timing timing_of(const EngineSpec& spec, const MatrixOp& step) {
  using enum MatrixOp::Kind;
  const auto phases = static_cast<std::uint64_t>(step.fidelity);
  Cycle whole_tile = spec.elementwise_phase_cycles;
  if (step.kind == kMatmul) whole_tile = phases * spec.matmul_phase_cycles;
  if (step.kind == kReduce) whole_tile = step.in_block ? spec.block_reduce_cycles : spec.reduce_cycles;
  if (step.kind == kElementwise) whole_tile *= step.binary == BinaryOp::kMultiply ? phases : 1;
  const std::uint32_t working = std::max<Cycle>(1, whole_tile * step.rows / kTileSide);
  const std::uint32_t cycles = working + (step.kind == kMatmul ? spec.matmul_overhead_cycles : Cycle{0});
  return {.needs = {Need::kFullSrcA, step.uses_b() ? Need::kFullSrcB : Need::kNothing},
          .hands_on = {step.keeps_a ? Need::kSpare : Need::kFullSrcA, step.frees_b() ? Need::kFullSrcB : Need::kSpare},
          .busy = cycles,
          .hands_on_after = cycles,
          .arithmetic = working};
}

constexpr Timing vector_timing(std::uint32_t cycles) {
  return {{Need::kVectorUnit, Need::kNothing}, {Need::kVectorUnit, Need::kSpare}, cycles, cycles, cycles};
}

inline Timing timing_of(const EngineSpec& spec, const Pack& step, bool fp32_dst) {
  // Reading Dst sets the least time, and a 32-bit Dst has twice the bytes.
  const Cycle least = spec.pack_min_cycles * (fp32_dst ? 2 : 1) * step.target.rows / kTileSide;
  return busy_for(spec.pack_overhead_cycles +
                  std::max<Cycle>(least, whole_above(step.target.format().bytes() / spec.pack_bytes_per_cycle)));
}

constexpr Timing timing_of(const EngineSpec& spec, DstStep step) {
  const Need section = step <= DstStep::kCommit ? Need::kFreeDst : Need::kFullDst;
  if (step == DstStep::kAcquire || step == DstStep::kWait) return {.needs = {section, Need::kNothing}};
  return {.needs = {section, Need::kNothing},
          .hands_on = {section, Need::kSpare},
          .busy = static_cast<std::uint32_t>(spec.sync_cycles),
          .hands_on_after =
              static_cast<std::uint32_t>(step == DstStep::kCommit ? spec.math_latency_cycles : spec.sync_cycles)};
}

}  // namespace attnsim::tensix
