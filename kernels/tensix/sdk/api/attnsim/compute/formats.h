// Formats of the unpackers and the packer
#pragma once

#include "attnsim/compute_extras.h"

namespace ckernel {

ATTNSIM_INLINE void compute_kernel_hw_startup(uint32_t src_a, uint32_t src_b, uint32_t out) {
  attnsim::configure<ATTNSIM_SRC_A>(src_a);
  attnsim::configure<ATTNSIM_SRC_B>(src_b);
  attnsim::configure<ATTNSIM_PACKER>(out);
  attnsim::set_packer(ATTNSIM_PACKER_REDUCE_MASK, 0);
}

ATTNSIM_INLINE void compute_kernel_hw_startup(uint32_t in, uint32_t out) { compute_kernel_hw_startup(in, in, out); }

template <bool... kOptions>
ATTNSIM_INLINE void reconfig_data_format_srca(uint32_t cb) {
  attnsim::set_format<ATTNSIM_SRC_A>(cb);
}

template <bool... kOptions>
ATTNSIM_INLINE void reconfig_data_format_srca(uint32_t before, uint32_t cb) {
  attnsim::set_format<ATTNSIM_SRC_A>(cb, before);
}

template <bool... kOptions>
ATTNSIM_INLINE void reconfig_data_format_srcb(uint32_t cb) {
  attnsim::set_format<ATTNSIM_SRC_B>(cb);
}

template <bool... kOptions>
ATTNSIM_INLINE void reconfig_data_format_srcb(uint32_t before, uint32_t cb) {
  attnsim::set_format<ATTNSIM_SRC_B>(cb, before);
}

template <bool... kOptions>
ATTNSIM_INLINE void pack_reconfig_data_format(uint32_t cb) {
  attnsim::set_format<ATTNSIM_PACKER>(cb);
}

template <bool... kOptions>
ATTNSIM_INLINE void pack_reconfig_data_format(uint32_t before, uint32_t cb) {
  attnsim::set_format<ATTNSIM_PACKER>(cb, before);
}

template <bool... kOptions>
ATTNSIM_INLINE void reconfig_data_format(uint32_t src_a, uint32_t src_b) {
  reconfig_data_format_srca(src_a);
  reconfig_data_format_srcb(src_b);
}

template <bool... kOptions>
ATTNSIM_INLINE void reconfig_data_format(uint32_t a_before, uint32_t src_a, uint32_t b_before, uint32_t src_b) {
  reconfig_data_format_srca(a_before, src_a);
  reconfig_data_format_srcb(b_before, src_b);
}

template <typename... Buffers>
ATTNSIM_INLINE void unpack_reconfig_data_format(Buffers... buffers) {
  reconfig_data_format(buffers...);
}

template <typename... Buffers>
ATTNSIM_INLINE void unpack_reconfig_data_format_srca(Buffers... buffers) {
  reconfig_data_format_srca(buffers...);
}

template <typename... Buffers>
ATTNSIM_INLINE void unpack_reconfig_data_format_srcb(Buffers... buffers) {
  reconfig_data_format_srcb(buffers...);
}

}  // namespace ckernel
