// Times a bank's accesses by a TLM-2.0 target, over the four phases of the base protocol.
//
// Bursts are sent in the order of their accesses, each as soon as the target has ended the request before it, so a
// memory controller sees many at once and may answer in any order. Each response is taken at once.
#pragma once

#include <list>
#include <map>
#include <optional>

#include "models/common/systemc/dram_port.h"
#include "models/tensix/dram/external_dram.h"

namespace attnsim::tensix {

class TlmDram final : public DramPort, public ExternalDram {
 public:
  TlmDram(const sc_core::sc_module_name& name, SchedulerModule& scheduler);

  void access(Cycle start, std::uint64_t address, std::uint32_t bytes, bool is_write, Wakeable& done) override;
  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& burst, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;

  /// The cycles in which the target had any burst to answer, up to when it last had none.
  Cycle busy_cycles() const;
  /// "the target 'NAME' of 'PORT' has not answered ...", about the oldest open burst. Nothing if none is open.
  std::optional<std::string> describe_silence() const;

 private:
  using SC_CURRENT_USER_MODULE = TlmDram;

  struct Access {
    sc_core::sc_time start;
    std::uint64_t next_burst;
    std::uint64_t end;
    bool is_write;
    Wakeable* done;
    std::uint32_t open_bursts = 0;

    bool is_over() const { return next_burst >= end && open_bursts == 0; }
  };
  using Accesses = std::list<Access>;
  struct OpenBurst {
    Accesses::iterator access;
    std::uint64_t serial;
    sc_core::sc_time sent;
    bool is_answered = false;
  };
  struct Response {
    tlm::tlm_generic_payload* burst;
    bool needs_end;  ///< False if the target has completed the transaction itself.
  };

  void serve();
  void send_next_burst();
  void take_phase(tlm::tlm_generic_payload& burst, const tlm::tlm_phase& phase, const sc_core::sc_time& delay);
  void end_request(const tlm::tlm_generic_payload& burst, const sc_core::sc_time& delay);
  void queue_response(Response response, const sc_core::sc_time& delay);
  void take_response(Response response);
  void retire(Accesses::iterator access);

  Accesses reads_;
  Accesses writes_;
  std::deque<Accesses::iterator> unsent_;  ///< The accesses that have bursts left to send.
  std::map<const tlm::tlm_generic_payload*, OpenBurst> open_;
  std::multimap<sc_core::sc_time, Response> responses_;  ///< By the time at which each takes effect.

  // The exclusion rule: no BEGIN_REQ until the request before has ended.
  const tlm::tlm_generic_payload* requesting_ = nullptr;
  sc_core::sc_time request_ends_;

  std::uint64_t sent_bursts_ = 0;
  sc_core::sc_time busy_;
  sc_core::sc_time busy_since_;
  sc_core::sc_event due_{"due"};
};

}  // namespace attnsim::tensix
