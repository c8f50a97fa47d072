// Multiplies each of this core's blocks of the result.
#include "attnsim/gemm/gemm_multiplier.h"

namespace {

struct FromZero {
  static void start(const gemm::Shape& /*shape*/, uint32_t /*column*/) {}
};

}  // namespace

void kernel_main() {
  const gemm::Shape shape = gemm::load_shape();
  const gemm::Multiplier<FromZero> multiplier(shape);
  for (uint32_t block = 0; block < shape.row_blocks * shape.column_blocks; ++block) multiplier.multiply();
}
