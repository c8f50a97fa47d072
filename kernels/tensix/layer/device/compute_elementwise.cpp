// A residual's sum, or the gate of an MLP.
#include "attnsim/layer/job_compute.h"

namespace {

using namespace layer;
using attnsim::bits_of;

enum Slot : uint32_t { kGate, kUp, kSpare };

void add(const ElementwiseParameters& of, uint32_t column) {
  add_tiles(kFirst, kSecond, column, column, 0);
  if (bits_of(of.factor) != attnsim::kOneBits) mul_unary_tile(0, bits_of(of.factor));
}

void clamp(float limit) {
  fill_tile(kSpare, limit);
  binary_min_tile(kGate, kSpare);
  binary_min_tile(kUp, kSpare);
  negative_tile(kSpare);
  binary_max_tile(kUp, kSpare);
  add_unary_tile(kUp, attnsim::kOneBits);
}

void apply_logistic(const ElementwiseParameters& of) {
  if (bits_of(of.cubic) == 0) {
    fill_tile(kSpare, of.factor);
  } else {
    mul_binary_tile(kGate, kGate, kSpare);
    mul_unary_tile(kSpare, bits_of(of.cubic));
    add_unary_tile(kSpare, bits_of(of.factor));
  }
  mul_binary_tile(kSpare, kGate);
  sigmoid_tile(kSpare);
  mul_binary_tile(kGate, kSpare);
}

void gate(const ElementwiseParameters& of, uint32_t column) {
  copy_tile(kFirst, column, kGate);
  copy_tile(kSecond, column, kUp);
  if (of.function == Elementwise::kClampedGate) clamp(of.limit);
  switch (of.function) {
    case Elementwise::kSiluGate: silu_tile(kGate); break;
    case Elementwise::kSigmoidGate: sigmoid_tile(kGate); break;
    default: apply_logistic(of);
  }
  mul_binary_tile(kGate, kUp);
}

}  // namespace

void kernel_main() {
  const auto of = parameters<ElementwiseParameters>();
  compute_kernel_hw_startup(kFirst, kSecond, kOut);
  if (of.function == Elementwise::kAdd) {
    add_tiles_init(kFirst, kSecond);
  } else {
    copy_tile_init(kFirst);
    of.function == Elementwise::kSiluGate ? silu_tile_init() : sigmoid_tile_init();
  }
  Inputs inputs;
  for_each_job([&](const Job& job) {
    inputs.await(job);
    for (uint32_t column = 0; column < job.columns; ++column) {
      tile_regs_acquire();
      of.function == Elementwise::kAdd ? add(of, column) : gate(of, column);
      push_tiles(kOut);
    }
  });
}
