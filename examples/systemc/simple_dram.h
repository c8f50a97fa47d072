// A small model of one DRAM channel, as a TLM-2.0 target: a data bus that moves one burst at a time, and a fixed
// latency behind it. It holds no data, since the chip takes only the timing.
#pragma once

#include <tlm_utils/peq_with_get.h>
#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <systemc>

class SimpleDram : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<SimpleDram> socket{"socket"};
  bool is_broken = false;  ///< It takes requests, and never answers them.

  SimpleDram(const sc_core::sc_module_name& name, double gb_per_s, const sc_core::sc_time& latency)
      : sc_module(name), gb_per_s_(gb_per_s), latency_(latency) {
    socket.register_nb_transport_fw(this, &SimpleDram::take_phase);
    socket.register_b_transport(this, &SimpleDram::take_whole);
    SC_METHOD(respond);
    sensitive << ready_.get_event() << response_ended_;
  }

 private:
  using SC_CURRENT_USER_MODULE = SimpleDram;  // For SystemC 2.3.

  /// Gives the burst the bus, no sooner than `delay` from now. Returns how long it is until the bus is free again.
  sc_core::sc_time use_bus(const tlm::tlm_generic_payload& burst, const sc_core::sc_time& delay) {
    const sc_core::sc_time now = sc_core::sc_time_stamp();
    bus_free_ =
        std::max(bus_free_, now + delay) + sc_core::sc_time(burst.get_data_length() / gb_per_s_, sc_core::SC_NS);
    return bus_free_ - now;
  }

  /// A Tensix chip uses the four phases. END_REQ holds the next request back until the bus is free.
  tlm::tlm_sync_enum take_phase(tlm::tlm_generic_payload& burst, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) {
      burst.release();
      is_responding_ = false;
      response_ended_.notify(delay);
      return tlm::TLM_COMPLETED;
    }
    burst.acquire();
    delay = use_bus(burst, delay);
    if (!is_broken) ready_.notify(burst, delay + latency_);
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  }

  /// Sends one response at a time, as the base protocol demands.
  void respond() {
    tlm::tlm_generic_payload* burst = is_responding_ ? nullptr : ready_.get_next_transaction();
    if (burst == nullptr) return;
    burst->set_response_status(tlm::TLM_OK_RESPONSE);
    is_responding_ = true;
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_core::sc_time delay;
    if (socket->nb_transport_bw(*burst, phase, delay) == tlm::TLM_ACCEPTED) return;
    phase = tlm::END_RESP;
    take_phase(*burst, phase, delay);
  }

  /// A GPU uses blocking transport, and needs the whole time as the delay.
  void take_whole(tlm::tlm_generic_payload& burst, sc_core::sc_time& delay) {
    delay = use_bus(burst, delay) + latency_;
    if (!is_broken) burst.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  double gb_per_s_;
  sc_core::sc_time latency_;
  sc_core::sc_time bus_free_;
  tlm_utils::peq_with_get<tlm::tlm_generic_payload> ready_{"ready"};
  bool is_responding_ = false;
  sc_core::sc_event response_ended_;
};
