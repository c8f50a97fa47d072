// The engines' operations with run-time flags, each compiled only on the threads that it concerns.
#pragma once

#include "attnsim/circular_buffers.h"

namespace attnsim {

/// Numbered as the model's VectorFunction.
enum VectorFunction : uint32_t {
  kExp,
  kReciprocal,
  kLog,
  kNegate,
  kSoftplus,
  kSqrt,
  kRsqrt,
  kRelu,
  kAbs,
  kSquare,
  kSigmoid,
  kSilu,
  kTanh,
  kFill,
  kAddScalar,
  kMultiplyScalar,
  kMax,
  kMin,
  kAdd,
  kSubtract,
  kMultiply,
};

inline constexpr uint32_t kOneBits = bits_of(1.0F);
inline constexpr bool kFeedsMatrixUnit = kOnUnpack || kOnMath;

ATTNSIM_INLINE void set_mode(attnsim_mode mode, uint32_t op_flags = 0) {
  if constexpr (kFeedsMatrixUnit) ATTNSIM_TRAP2(ATTNSIM_SET_MODE, mode, op_flags);
}

/// Sets a port's format to a buffer's. If the port's previous buffer is given, it acts only when the two formats
/// differ.
template <attnsim_format_port kPort>
ATTNSIM_INLINE void set_format(uint32_t cb, uint32_t before = ATTNSIM_NO_CB) {
  if constexpr (kPort == ATTNSIM_PACKER ? kOnPack : kOnUnpack) ATTNSIM_TRAP3(ATTNSIM_SET_FORMAT, kPort, cb, before);
}

/// As `set_format`, for a full init.
template <attnsim_format_port kPort>
ATTNSIM_INLINE void configure(uint32_t cb) {
  if constexpr (kPort == ATTNSIM_PACKER ? kOnPack : kOnUnpack)
    ATTNSIM_TRAP3(ATTNSIM_SET_FORMAT | ATTNSIM_FULL_INIT, kPort, cb, ATTNSIM_NO_CB);
}

ATTNSIM_INLINE void set_packer(attnsim_packer_option option, uint32_t value) {
  if constexpr (kOnPack) ATTNSIM_TRAP2(ATTNSIM_SET_PACKER, option, value);
}

ATTNSIM_INLINE void elementwise_init(uint32_t op_flags) { set_mode(ATTNSIM_MODE_ELEMENTWISE, op_flags); }

ATTNSIM_INLINE void elementwise(uint32_t op_flags, uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile,
                                uint32_t slot) {
  if constexpr (kFeedsMatrixUnit) ATTNSIM_TRAP6(ATTNSIM_ELEMENTWISE, op_flags, a, b, a_tile, b_tile, slot);
}

ATTNSIM_INLINE void vector_init(uint32_t function_and_flags, uint32_t scale_bits = kOneBits) {
  if constexpr (kOnMath) ATTNSIM_TRAP2(ATTNSIM_VECTOR_INIT, function_and_flags, scale_bits);
}

ATTNSIM_INLINE void vector_op(uint32_t function_and_flags, uint32_t slot, uint32_t second, uint32_t result,
                              uint32_t parameter_bits = kOneBits, uint32_t threshold_bits = 0) {
  if constexpr (kOnMath)
    ATTNSIM_TRAP6(ATTNSIM_VECTOR, function_and_flags, slot, second, result, parameter_bits, threshold_bits);
}

ATTNSIM_INLINE void pack_thread_vector_init(uint32_t function_and_flags, uint32_t scale_bits = kOneBits) {
  if constexpr (kOnPack) ATTNSIM_TRAP2(ATTNSIM_VECTOR_INIT, function_and_flags, scale_bits);
}

/// Runs a vector operation from the pack thread. Call it between tile_regs_wait and tile_regs_release.
ATTNSIM_INLINE void pack_thread_vector_op(uint32_t function_and_flags, uint32_t slot, uint32_t second, uint32_t result,
                                          uint32_t parameter_bits = kOneBits) {
  if constexpr (kOnPack) ATTNSIM_TRAP6(ATTNSIM_VECTOR, function_and_flags, slot, second, result, parameter_bits, 0);
}

}  // namespace attnsim
