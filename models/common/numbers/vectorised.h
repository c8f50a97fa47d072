#pragma once

#if defined(__x86_64__) && !defined(__clang__)
/// Builds a function once per instruction set; the loader picks the best that the host has.
#define ATTNSIM_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#define ATTNSIM_HAS_WIDE_VECTORS __builtin_cpu_supports("x86-64-v4")
#else
#define ATTNSIM_VECTORISED
#define ATTNSIM_HAS_WIDE_VECTORS 0
#endif

namespace attnsim {

/// Whether the build that the loader picks has vectors of 64 bytes.
inline bool has_wide_vectors() { return ATTNSIM_HAS_WIDE_VECTORS != 0; }

}  // namespace attnsim
