// Entry points, attributes and the core itself
#pragma once

// Kernels use std::min and std::max without an include. All of <algorithm> would double the time of a compile.
#include <bits/stl_algobase.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "attnsim/banks.h"

#define FORCE_INLINE ATTNSIM_INLINE
#define ALWI ATTNSIM_INLINE
#define tt_l1_ptr
#define tt_reg_ptr

// With C linkage, both spellings of the entry point are the one symbol that the runtime calls.
#define NAMESPACE compute_kernel
#define MAIN kernel_main()
extern "C" void kernel_main();
namespace NAMESPACE {
extern "C" void kernel_main();  // NOLINT(readability-redundant-declaration): it sets the linkage in this scope.
}  // namespace NAMESPACE

#define MEM_ZEROS_BASE ATTNSIM_ZEROS_BASE
#define MEM_ZEROS_SIZE 512
#define L1_ALIGNMENT 16
static_assert(MEM_ZEROS_SIZE == ATTNSIM_ZEROS_BYTES && L1_ALIGNMENT == ATTNSIM_L1_ALIGNMENT);

using uint = unsigned int;

namespace attnsim {

#ifdef TRISC_UNPACK
inline constexpr bool kOnUnpack = true;
#else
inline constexpr bool kOnUnpack = false;
#endif
#ifdef TRISC_MATH
inline constexpr bool kOnMath = true;
#else
inline constexpr bool kOnMath = false;
#endif
#ifdef TRISC_PACK
inline constexpr bool kOnPack = true;
#else
inline constexpr bool kOnPack = false;
#endif
inline constexpr bool kOnDataMover = !kOnUnpack && !kOnMath && !kOnPack;

ATTNSIM_INLINE constexpr uint32_t low_word(uint64_t value) { return static_cast<uint32_t>(value); }
ATTNSIM_INLINE constexpr uint32_t high_word(uint64_t value) { return static_cast<uint32_t>(value >> 32); }
ATTNSIM_INLINE constexpr uint32_t bits_of(float value) { return __builtin_bit_cast(uint32_t, value); }

}  // namespace attnsim

#ifdef TRISC_UNPACK
#define UNPACK(...) __VA_ARGS__
#else
#define UNPACK(...)
#endif
#ifdef TRISC_MATH
#define MATH(...) __VA_ARGS__
#else
#define MATH(...)
#endif
#ifdef TRISC_PACK
#define PACK(...) __VA_ARGS__
#else
#define PACK(...)
#endif

ATTNSIM_INLINE uint8_t get_absolute_logical_x() { return ATTNSIM_FIRMWARE->logical_x; }
ATTNSIM_INLINE uint8_t get_absolute_logical_y() { return ATTNSIM_FIRMWARE->logical_y; }
ATTNSIM_INLINE void invalidate_l1_cache() { __asm__ volatile("fence" : : : "memory"); }
ATTNSIM_INLINE uint32_t get_timestamp_32b() { return ATTNSIM_ASK0(ATTNSIM_CYCLES); }
ATTNSIM_INLINE void riscv_wait(uint32_t cycles) { ATTNSIM_TRAP1(ATTNSIM_DELAY, cycles); }

namespace ckernel {}
using namespace ckernel;
