// The TLM-2.0 initiator through which one DRAM channel can take its timing from a target outside the chip.
//
// An access becomes one generic payload for each aligned burst that it touches. Only time is taken from the target:
// the payloads carry scratch bytes, and the real ones stay in the chip with their undefined bits and their ordering.
#pragma once

#include <deque>
#include <string>
#include <tlm>
#include <vector>

#include "models/common/systemc/scheduler_module.h"

namespace attnsim {

/// A target, and how it is to be driven. DramOptions in the public header describes the fields.
struct DramTarget {
  std::string name;
  std::uint32_t burst_bytes = 0;
  std::uint64_t base_address = 0;
  std::uint32_t most_open_bursts = 0;
  sc_core::sc_time patience;
};

/// By itself it has blocking transport. A subclass may add the phases.
class DramPort : public sc_core::sc_module, public tlm::tlm_bw_transport_if<>, tlm::tlm_mm_interface {
 public:
  /// Left unbound, the chip's built-in channel gives the timing.
  tlm::tlm_initiator_socket<32, tlm::tlm_base_protocol_types, 1, sc_core::SC_ZERO_OR_MORE_BOUND> socket{"socket"};

  DramPort(const sc_core::sc_module_name& name, SchedulerModule& scheduler);
  const char* kind() const override { return "attnsim_dram_port"; }

  /// Binds the forward path; the caller binds the backward one. Throws InputError for impossible settings.
  void bind(tlm::tlm_fw_transport_if<>& forward, DramTarget target);
  bool is_bound() const { return !target_.name.empty(); }

  /// Makes an access by b_transport, with all its bursts starting at `start`, and returns when the last is done.
  /// The run fails if the target gives an error or no answer, throws, or waits where it should add to the delay.
  Cycle transport(Cycle start, std::uint64_t address, std::uint32_t bytes, bool is_write);

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

 protected:
  SchedulerModule& scheduler() const { return scheduler_; }
  const DramTarget& target() const { return target_; }
  /// The address of the burst that holds a byte of the channel.
  std::uint64_t burst_at(std::uint64_t address) const { return address - address % target_.burst_bytes; }
  /// A payload that is ready to be sent. The caller has acquired it, and must release it.
  tlm::tlm_generic_payload& new_burst(std::uint64_t address, bool is_write);
  /// "a read of 64 bytes at 0x1000"
  static std::string describe(const tlm::tlm_generic_payload& burst);
  /// Ends the run with an InputError: "the target 'NAME' of 'PORT' <does>".
  void fail(const std::string& does) const;
  /// Fails unless the burst's response is TLM_OK_RESPONSE.
  void check_response(const tlm::tlm_generic_payload& burst) const;

 private:
  struct Burst {
    tlm::tlm_generic_payload payload;
    std::vector<unsigned char> data;
  };

  void call_target(tlm::tlm_generic_payload& burst, sc_core::sc_time& delay);
  void free(tlm::tlm_generic_payload* payload) override;

  SchedulerModule& scheduler_;
  DramTarget target_;
  std::deque<Burst> bursts_;
  std::vector<tlm::tlm_generic_payload*> spare_;
};

}  // namespace attnsim
