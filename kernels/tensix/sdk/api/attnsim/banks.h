/* NoC addresses of nodes, banks and interleaved pages. C99. */
#pragma once

#include <stdbool.h>

#include "attnsim/trap.h"

#define ATTNSIM_L1_ALIGNMENT 16u
#define ATTNSIM_UNICAST_CHANNEL 1u
#define ATTNSIM_MULTICAST_CHANNEL 4u

ATTNSIM_INLINE uint32_t attnsim_node(uint32_t x, uint32_t y) { return x | y << ATTNSIM_NOC_NODE_BITS; }

ATTNSIM_INLINE uint64_t attnsim_noc_address(uint32_t node, uint32_t address) {
  return (uint64_t)(node << (ATTNSIM_NOC_LOCAL_BITS - 32)) << 32 | address;
}

ATTNSIM_INLINE uint64_t attnsim_bank_address(bool dram, uint32_t bank, uint32_t address, uint32_t noc) {
  return attnsim_noc_address(dram ? ATTNSIM_FIRMWARE->dram_node[noc][bank] : ATTNSIM_FIRMWARE->l1_node[bank], address);
}

/* The bytes from one page to the next within a bank. */
ATTNSIM_INLINE uint32_t attnsim_page_stride(bool dram, uint32_t page_bytes) {
  const uint32_t alignment = dram ? ATTNSIM_FIRMWARE->dram_alignment : ATTNSIM_L1_ALIGNMENT;
  return (page_bytes + alignment - 1) & -alignment;
}

/* The high word of a product. It is assembly because a 64-bit product makes GCC widen the caller's loop counter. */
ATTNSIM_INLINE uint32_t attnsim_multiply_high(uint32_t a, uint32_t b) {
  uint32_t high;
  __asm__("mulhu %0, %1, %2" : "=r"(high) : "r"(a), "r"(b));
  return high;
}

ATTNSIM_INLINE uint64_t attnsim_page_address(bool dram, uint32_t base, uint32_t stride, uint32_t page, uint32_t noc) {
  const uint32_t banks = dram ? ATTNSIM_FIRMWARE->dram_banks : ATTNSIM_FIRMWARE->l1_banks;
  const uint32_t reciprocal = dram ? ATTNSIM_FIRMWARE->dram_reciprocal : ATTNSIM_FIRMWARE->l1_reciprocal;
  /* The reciprocal is rounded down, so the estimate is the quotient or one less. */
  uint32_t row = attnsim_multiply_high(page, reciprocal);
  uint32_t bank = page - row * banks;
  if (__builtin_expect(bank >= banks, 0)) {
    bank -= banks;
    ++row;
  }
  return attnsim_bank_address(dram, bank, base + row * stride, noc);
}
