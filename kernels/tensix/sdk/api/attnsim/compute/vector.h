// Vector functions on Dst
#pragma once

#include "attnsim/compute_extras.h"

namespace ckernel {
enum VectorMode : int { R = 1, C = 2, RC = 4 };
}  // namespace ckernel

namespace attnsim {

inline constexpr uint32_t kOneBf16 = kOneBits >> 16;
inline constexpr uint32_t kSignBit = 1U << 31;

ATTNSIM_INLINE constexpr uint32_t faces_of(int mode) {
  if (mode == VectorMode::R) return ATTNSIM_VECTOR_TOP_FACES;
  return mode == VectorMode::C ? ATTNSIM_VECTOR_LEFT_FACES : 0;
}

ATTNSIM_INLINE constexpr uint32_t exp_variant(bool approximate, bool fast) {
  if (!approximate) return kExp;
  return kExp | ATTNSIM_VECTOR_APPROXIMATE | (fast ? ATTNSIM_VECTOR_FAST : 0);
}

ATTNSIM_INLINE void in_place(VectorFunction function, uint32_t slot, int mode = VectorMode::RC,
                             uint32_t parameter_bits = kOneBits) {
  vector_op(function | faces_of(mode), slot, slot, slot, parameter_bits);
}

}  // namespace attnsim

namespace ckernel {

template <bool kApproximate = false, bool kFast = true, uint32_t kScaleBits = attnsim::kOneBits>
ATTNSIM_INLINE void exp_tile_init() {
  attnsim::vector_init(attnsim::exp_variant(kApproximate, kFast), kScaleBits);
}

template <bool kApproximate = false, bool kFast = true, bool kScaled = false, bool kSkipSignCheck = false,
          int kVectorsPerFace = 8>
ATTNSIM_INLINE void exp_tile(uint32_t slot, int mode = VectorMode::RC, uint16_t scale_bf16 = attnsim::kOneBf16) {
  ATTNSIM_MODELLED_IF(kVectorsPerFace == 8, "exp_tile over part of a face");
  attnsim::vector_op(attnsim::exp_variant(kApproximate, kFast) | attnsim::faces_of(mode), slot, slot, slot,
                     kScaled ? uint32_t{scale_bf16} << 16 : attnsim::kOneBits);
}

template <bool kApproximate = false, bool kFast = true, uint32_t kScaleBits = attnsim::kOneBits>
ATTNSIM_INLINE void exp_packthread_tile_init() {
  attnsim::pack_thread_vector_init(attnsim::exp_variant(kApproximate, kFast), kScaleBits);
}

template <bool kApproximate = false, bool kFast = true, bool kScaled = false, bool kSkipSignCheck = false,
          int kVectorsPerFace = 8>
ATTNSIM_INLINE void exp_packthread_tile(uint32_t slot, int mode = VectorMode::RC,
                                        uint16_t scale_bf16 = attnsim::kOneBf16) {
  ATTNSIM_MODELLED_IF(kVectorsPerFace == 8, "exp_packthread_tile over part of a face");
  attnsim::pack_thread_vector_op(attnsim::exp_variant(kApproximate, kFast) | attnsim::faces_of(mode), slot, slot, slot,
                                 kScaled ? uint32_t{scale_bf16} << 16 : attnsim::kOneBits);
}

// In tt-metal, the template arguments of the calls below choose an approximation. The model has one for each function,
// and ignores them.

template <auto... kVariant>
ATTNSIM_INLINE void recip_tile_init() {
  attnsim::vector_init(attnsim::kReciprocal);
}
template <auto... kVariant>
ATTNSIM_INLINE void recip_tile(uint32_t slot, int mode = VectorMode::RC) {
  attnsim::in_place(attnsim::kReciprocal, slot, mode);
}

template <auto... kVariant>
ATTNSIM_INLINE void log_tile_init() {
  attnsim::vector_init(attnsim::kLog);
}
template <auto... kVariant>
ATTNSIM_INLINE void log_tile(uint32_t slot) {
  attnsim::in_place(attnsim::kLog, slot);
}

template <auto... kVariant>
ATTNSIM_INLINE void sqrt_tile_init() {
  attnsim::vector_init(attnsim::kSqrt);
}
template <auto... kVariant>
ATTNSIM_INLINE void sqrt_tile(uint32_t slot) {
  attnsim::in_place(attnsim::kSqrt, slot);
}

template <auto... kVariant>
ATTNSIM_INLINE void rsqrt_tile_init() {
  attnsim::vector_init(attnsim::kRsqrt);
}
template <auto... kVariant>
ATTNSIM_INLINE void rsqrt_tile(uint32_t slot) {
  attnsim::in_place(attnsim::kRsqrt, slot);
}

template <auto... kVariant>
ATTNSIM_INLINE void sigmoid_tile_init() {
  attnsim::vector_init(attnsim::kSigmoid);
}
template <int kMode = VectorMode::RC, auto... kVariant>
ATTNSIM_INLINE void sigmoid_tile(uint32_t slot) {
  attnsim::in_place(attnsim::kSigmoid, slot, kMode);
}

template <auto... kVariant>
ATTNSIM_INLINE void silu_tile_init() {
  attnsim::vector_init(attnsim::kSilu);
}
template <auto... kVariant>
ATTNSIM_INLINE void silu_tile(uint32_t slot) {
  attnsim::in_place(attnsim::kSilu, slot);
}

template <auto... kVariant>
ATTNSIM_INLINE void tanh_tile_init() {
  attnsim::vector_init(attnsim::kTanh);
}
template <auto... kVariant>
ATTNSIM_INLINE void tanh_tile(uint32_t slot) {
  attnsim::in_place(attnsim::kTanh, slot);
}

ATTNSIM_INLINE void negative_tile_init() { attnsim::vector_init(attnsim::kNegate); }
ATTNSIM_INLINE void negative_tile(uint32_t slot) { attnsim::in_place(attnsim::kNegate, slot); }

ATTNSIM_INLINE void relu_tile_init() { attnsim::vector_init(attnsim::kRelu); }
ATTNSIM_INLINE void relu_tile(uint32_t slot) { attnsim::in_place(attnsim::kRelu, slot); }

ATTNSIM_INLINE void abs_tile_init() { attnsim::vector_init(attnsim::kAbs); }
ATTNSIM_INLINE void abs_tile(uint32_t slot) { attnsim::in_place(attnsim::kAbs, slot); }

ATTNSIM_INLINE void square_tile_init() { attnsim::vector_init(attnsim::kSquare); }
ATTNSIM_INLINE void square_tile(uint32_t slot) { attnsim::in_place(attnsim::kSquare, slot); }

ATTNSIM_INLINE void softplus_tile_init() { attnsim::vector_init(attnsim::kSoftplus); }
ATTNSIM_INLINE void softplus_tile(uint32_t slot, uint32_t beta_bits, uint32_t /*reciprocal_bits*/,
                                  uint32_t threshold_bits) {
  attnsim::vector_op(attnsim::kSoftplus, slot, slot, slot, beta_bits, threshold_bits);
}

ATTNSIM_INLINE void fill_tile_init() { attnsim::vector_init(attnsim::kFill); }
ATTNSIM_INLINE void fill_tile_bitcast(uint32_t slot, uint32_t bits) {
  attnsim::in_place(attnsim::kFill, slot, RC, bits);
}
ATTNSIM_INLINE void fill_tile(uint32_t slot, float value) { fill_tile_bitcast(slot, attnsim::bits_of(value)); }

ATTNSIM_INLINE void binop_with_scalar_tile_init() { attnsim::vector_init(attnsim::kAddScalar); }
ATTNSIM_INLINE void add_unary_tile(uint32_t slot, uint32_t bits) {
  attnsim::in_place(attnsim::kAddScalar, slot, RC, bits);
}
ATTNSIM_INLINE void sub_unary_tile(uint32_t slot, uint32_t bits) { add_unary_tile(slot, bits ^ attnsim::kSignBit); }
ATTNSIM_INLINE void mul_unary_tile(uint32_t slot, uint32_t bits) {
  attnsim::in_place(attnsim::kMultiplyScalar, slot, RC, bits);
}

// Without a result slot, as in older versions, the result replaces the first operand.

ATTNSIM_INLINE void binary_max_tile_init() { attnsim::vector_init(attnsim::kMax); }
ATTNSIM_INLINE void binary_max_tile(uint32_t a, uint32_t b, uint32_t result, int mode = VectorMode::RC) {
  attnsim::vector_op(attnsim::kMax | attnsim::faces_of(mode), a, b, result);
}
ATTNSIM_INLINE void binary_max_tile(uint32_t a, uint32_t b) { binary_max_tile(a, b, a); }

ATTNSIM_INLINE void binary_min_tile_init() { attnsim::vector_init(attnsim::kMin); }
ATTNSIM_INLINE void binary_min_tile(uint32_t a, uint32_t b, uint32_t result, int mode = VectorMode::RC) {
  attnsim::vector_op(attnsim::kMin | attnsim::faces_of(mode), a, b, result);
}
ATTNSIM_INLINE void binary_min_tile(uint32_t a, uint32_t b) { binary_min_tile(a, b, a); }

ATTNSIM_INLINE void add_binary_tile_init() { attnsim::vector_init(attnsim::kAdd); }
ATTNSIM_INLINE void add_binary_tile(uint32_t a, uint32_t b, uint32_t result) {
  attnsim::vector_op(attnsim::kAdd, a, b, result);
}
ATTNSIM_INLINE void add_binary_tile(uint32_t a, uint32_t b) { add_binary_tile(a, b, a); }

ATTNSIM_INLINE void sub_binary_tile_init() { attnsim::vector_init(attnsim::kSubtract); }
ATTNSIM_INLINE void sub_binary_tile(uint32_t a, uint32_t b, uint32_t result) {
  attnsim::vector_op(attnsim::kSubtract, a, b, result);
}
ATTNSIM_INLINE void sub_binary_tile(uint32_t a, uint32_t b) { sub_binary_tile(a, b, a); }

ATTNSIM_INLINE void mul_binary_tile_init() { attnsim::vector_init(attnsim::kMultiply); }
ATTNSIM_INLINE void mul_binary_tile(uint32_t a, uint32_t b, uint32_t result) {
  attnsim::vector_op(attnsim::kMultiply, a, b, result);
}
ATTNSIM_INLINE void mul_binary_tile(uint32_t a, uint32_t b) { mul_binary_tile(a, b, a); }

ATTNSIM_INLINE void max_tile_init() { binary_max_tile_init(); }
ATTNSIM_INLINE void max_tile(uint32_t a, uint32_t b, int mode = VectorMode::RC) { binary_max_tile(a, b, a, mode); }

}  // namespace ckernel
