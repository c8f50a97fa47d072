#pragma once

/// Builds a function once per instruction set; the loader picks the best that the host has.
#if defined(__x86_64__) && !defined(__clang__)
#define ATTNSIM_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define ATTNSIM_VECTORISED
#endif
