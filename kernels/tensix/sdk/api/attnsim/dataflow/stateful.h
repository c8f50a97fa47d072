// Stateful and tagged transfers
#pragma once

#include "attnsim/dataflow/transfers.h"

// The numbers of command buffers are accepted and ignored: the kind of a transfer decides which one it uses.
inline constexpr uint8_t write_cmd_buf = 0;
inline constexpr uint8_t read_cmd_buf = 1;
inline constexpr uint8_t write_reg_cmd_buf = 2;
inline constexpr uint8_t write_at_cmd_buf = 3;

namespace attnsim {

inline constexpr uint32_t kSameNodePacket = ATTNSIM_NOC_STATE_NODE | ATTNSIM_NOC_ONE_PACKET;
inline constexpr uint32_t kSameNodeAndLength = kSameNodePacket | ATTNSIM_NOC_STATE_OPERAND;

template <bool kUseChannel>
ATTNSIM_INLINE constexpr uint32_t read_route(uint32_t noc, uint32_t channel) {
  return kUseChannel ? route(noc, channel) : route(noc);
}

}  // namespace attnsim

template <bool kUseChannel = false>
ATTNSIM_INLINE void noc_async_read_one_packet_set_state(uint64_t source, uint32_t bytes, uint32_t channel = 0,
                                                        uint8_t noc = noc_index) {
  attnsim::set_state(ATTNSIM_NOC_READ, attnsim::read_route<kUseChannel>(noc, channel), source, bytes);
}

template <bool kCounted = true, bool kUseChannel = false>
ATTNSIM_INLINE void noc_async_read_one_packet_with_state(uint32_t source, uint32_t target, uint32_t channel = 0,
                                                         uint8_t noc = noc_index) {
  attnsim::start_read(attnsim::read_route<kUseChannel>(noc, channel) | attnsim::kSameNodeAndLength, source, target, 0);
}

ATTNSIM_INLINE void noc_async_read_set_state(uint64_t source, uint8_t noc = noc_index) {
  attnsim::set_state(ATTNSIM_NOC_READ, attnsim::route(noc), source, 0);
}

template <bool kCounted = true>
ATTNSIM_INLINE void noc_async_read_with_state(uint32_t source, uint32_t target, uint32_t bytes,
                                              uint8_t noc = noc_index) {
  attnsim::start_read(attnsim::route(noc) | ATTNSIM_NOC_STATE_NODE, source, target, bytes);
}

/// Every read is counted as it is issued, so there is nothing to catch up on.
ATTNSIM_INLINE void noc_async_read_inc_num_issued(uint32_t /*reads*/, uint8_t /*noc*/ = noc_index) {}

template <bool kPosted = false>
ATTNSIM_INLINE void noc_async_write_one_packet_set_state(uint64_t target, uint32_t bytes, uint8_t noc = noc_index,
                                                         uint8_t channel = NOC_UNICAST_WRITE_VC) {
  attnsim::set_state(ATTNSIM_NOC_WRITE, attnsim::route(noc, channel), target, bytes);
}

template <bool kPosted = false>
ATTNSIM_INLINE void noc_async_write_one_packet_with_state(uint32_t source, uint32_t target, uint8_t noc = noc_index) {
  attnsim::start_write(attnsim::route(noc) | attnsim::kSameNodeAndLength | attnsim::posted_if(kPosted), source, target,
                       0);
}

ATTNSIM_INLINE void noc_async_read_set_trid(uint32_t id = 0, uint8_t noc = noc_index) {
  ATTNSIM_TRAP2(ATTNSIM_NOC_SET_TAG, attnsim::route(noc) | attnsim::tagged(id), ATTNSIM_NOC_READ);
}

ATTNSIM_INLINE void noc_async_write_set_trid(uint32_t id = 0, uint8_t noc = noc_index) {
  ATTNSIM_TRAP2(ATTNSIM_NOC_SET_TAG, attnsim::route(noc) | attnsim::tagged(id), ATTNSIM_NOC_WRITE);
}

template <bool... kShortcuts>
ATTNSIM_INLINE void noc_async_read_one_packet_with_state_with_trid(uint32_t base, uint32_t offset, uint32_t target,
                                                                   uint32_t id, uint8_t noc = noc_index) {
  attnsim::start_read(attnsim::route(noc) | attnsim::kSameNodeAndLength | attnsim::tagged(id), base + offset, target,
                      0);
}

/// Keeps the id that noc_async_read_set_trid gave.
template <bool... kShortcuts>
ATTNSIM_INLINE void noc_async_read_one_packet_with_state_with_trid(uint32_t base, uint32_t offset, uint32_t target) {
  noc_async_read_one_packet_with_state(base + offset, target);
}

template <bool kCounted = true, bool kPosted = false>
ATTNSIM_INLINE void noc_async_write_one_packet_with_trid(uint32_t source, uint64_t target, uint32_t bytes, uint32_t id,
                                                         uint8_t /*command_buffer*/ = write_cmd_buf,
                                                         uint8_t noc = noc_index,
                                                         uint8_t channel = NOC_UNICAST_WRITE_VC) {
  constexpr uint32_t kFlags = ATTNSIM_NOC_ONE_PACKET | attnsim::posted_if(kPosted);
  attnsim::start_write(attnsim::route(noc, channel) | attnsim::tagged(id) | kFlags, source, target, bytes);
}

template <bool kPosted = false>
ATTNSIM_INLINE void noc_async_write_one_packet_with_trid_set_state(uint64_t target,
                                                                   uint8_t /*command_buffer*/ = write_cmd_buf,
                                                                   uint8_t noc = noc_index,
                                                                   uint8_t channel = NOC_UNICAST_WRITE_VC) {
  attnsim::set_state(ATTNSIM_NOC_WRITE, attnsim::route(noc, channel), target, 0);
}

template <bool kCounted = true, bool kPosted = false>
ATTNSIM_INLINE void noc_async_write_one_packet_with_trid_with_state(uint32_t source, uint32_t target, uint32_t bytes,
                                                                    uint32_t id,
                                                                    uint8_t /*command_buffer*/ = write_cmd_buf,
                                                                    uint8_t noc = noc_index) {
  constexpr uint32_t kFlags = attnsim::kSameNodePacket | attnsim::posted_if(kPosted);
  attnsim::start_write(attnsim::route(noc) | attnsim::tagged(id) | kFlags, source, target, bytes);
}

template <bool kPosted = false, bool kSetsValue = false>
ATTNSIM_INLINE void noc_inline_dw_write_set_state(uint64_t target, uint32_t value = 0,
                                                  uint8_t byte_enables = attnsim::kAllBytes,
                                                  uint8_t /*command_buffer*/ = write_at_cmd_buf,
                                                  uint8_t noc = noc_index, uint8_t channel = NOC_UNICAST_WRITE_VC) {
  attnsim::set_state(ATTNSIM_NOC_INLINE, attnsim::route(noc, channel), target, value, byte_enables);
}

template <bool kNewAddress = false, bool kCounted = true, bool kPosted = false, bool kNewNode = false,
          bool kNewValue = false, InlineWriteDst kTargetKind = InlineWriteDst::DEFAULT>
ATTNSIM_INLINE void noc_inline_dw_write_with_state(uint32_t value = 0, uint32_t target = 0,
                                                   uint8_t /*command_buffer*/ = write_at_cmd_buf,
                                                   uint8_t noc = noc_index) {
  ATTNSIM_MODELLED_IF(!kNewNode, "noc_inline_dw_write_with_state with update_addr_hi");
  constexpr uint32_t kKept = ATTNSIM_NOC_STATE_NODE | attnsim::flag_if(!kNewAddress, ATTNSIM_NOC_STATE_ADDRESS) |
                             attnsim::flag_if(!kNewValue, ATTNSIM_NOC_STATE_OPERAND);
  attnsim::start_inline_write(attnsim::route(noc) | kKept | attnsim::posted_if(kPosted), target, value, 0);
}
