// Tensor accessors (interleaved)
#pragma once

#include "attnsim/arguments.h"
#include "attnsim/dataflow/generators.h"

template <uint32_t kFirstArgument, uint32_t kFirstCommonArgument = 0>
struct TensorAccessorArgs {
  static constexpr bool is_sharded = (get_ct_arg<kFirstArgument>() & 1) != 0;
  static constexpr bool is_dram = (get_ct_arg<kFirstArgument>() & 2) != 0;
  ATTNSIM_MODELLED_IF(!is_sharded, "a sharded TensorAccessor");

  ATTNSIM_INLINE static constexpr uint32_t num_compile_time_args() { return 1; }
  ATTNSIM_INLINE static constexpr uint32_t num_common_runtime_args() { return 0; }
  ATTNSIM_INLINE static constexpr uint32_t next_compile_time_args_offset() { return kFirstArgument + 1; }
  ATTNSIM_INLINE static constexpr uint32_t next_common_runtime_args_offset() { return kFirstCommonArgument; }
};

namespace attnsim {

/// Asks the simulator for the page size of the buffer at `base`. Newer tt-metal passes that as a second compile-time
/// word, which here would shift the words of existing scenarios.
ATTNSIM_INLINE uint32_t page_bytes_at(bool in_dram, uint32_t base) {
  return ATTNSIM_ASK2(ATTNSIM_PAGE_BYTES, in_dram, base);
}

}  // namespace attnsim

/// `Layout` is std::true_type for DRAM and std::false_type for L1, so that tensors in one memory share a type.
template <typename Layout>
struct TensorAccessor : InterleavedAddrGen<Layout::value> {
  template <typename Arguments>
  ATTNSIM_INLINE TensorAccessor(const Arguments& /*layout*/, uint32_t base, uint32_t page_bytes)
      : InterleavedAddrGen<Layout::value>{base, page_bytes} {}

  template <typename Arguments>
  ATTNSIM_INLINE TensorAccessor(const Arguments& layout, uint32_t base)
      : TensorAccessor(layout, base, attnsim::page_bytes_at(Layout::value, base)) {}

  ATTNSIM_INLINE uint32_t get_aligned_page_size() const { return this->aligned_page_size; }
};

template <typename Arguments, typename... Rest>
TensorAccessor(const Arguments&, Rest...) -> TensorAccessor<std::bool_constant<Arguments::is_dram>>;
