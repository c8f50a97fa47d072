#include "models/common/systemc/dram_port.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace attnsim {

DramPort::DramPort(const sc_core::sc_module_name& name, SchedulerModule& scheduler)
    : sc_module(name), scheduler_(scheduler) {
  socket.bind(*this);
}

void DramPort::bind(tlm::tlm_fw_transport_if<>& forward, DramTarget target) {
  constexpr std::uint32_t kLargestBurst = 65536;
  if (sc_core::sc_start_of_simulation_invoked()) throw InputError("a DRAM target must be bound before sc_start");
  if (is_bound()) throw InputError(fmt::format("'{}' is already bound to '{}'", name(), target_.name));
  if (!std::has_single_bit(target.burst_bytes) || target.burst_bytes > kLargestBurst) {
    throw InputError(
        fmt::format("burst_bytes must be a power of two up to {}, not {}", kLargestBurst, target.burst_bytes));
  }
  if (target.most_open_bursts == 0) throw InputError("max_open_bursts must be at least 1");
  if (target.patience == sc_core::SC_ZERO_TIME) throw InputError("patience must be longer than zero");
  socket.get_base_port().bind(forward);
  target_ = std::move(target);
  scheduler_.keep_in_step();
}

Cycle DramPort::transport(Cycle start, std::uint64_t address, std::uint32_t bytes, bool is_write) {
  const sc_core::sc_time& now = sc_core::sc_time_stamp();
  const sc_core::sc_time offset = std::max(scheduler_.time_of(start), now) - now;
  Cycle end = start;
  for (std::uint64_t at = burst_at(address); at < address + bytes && !scheduler_.has_failed();
       at += target_.burst_bytes) {
    tlm::tlm_generic_payload& burst = new_burst(at, is_write);
    sc_core::sc_time delay = offset;
    call_target(burst, delay);
    if (burst.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE)
      fail(fmt::format("has not answered {}: b_transport returned with no response", describe(burst)));
    check_response(burst);
    if (delay > offset + target_.patience) {
      fail(fmt::format("has not answered {} within the patience of {}", describe(burst), target_.patience.to_string()));
    } else {
      end = std::max(end, scheduler_.cycle_at(now + delay));
    }
    burst.release();
  }
  return end;
}

/// An exception must not pass through the kernel's code, which is the caller. It also leaves the target in the middle
/// of a call, perhaps with pointers into its unwound stack, so none of the target's processes may run again.
void DramPort::call_target(tlm::tlm_generic_payload& burst, sc_core::sc_time& delay) try {
  socket->b_transport(burst, delay);
} catch (const std::exception& error) {
  const auto* report = dynamic_cast<const sc_core::sc_report*>(&error);
  if (report != nullptr && std::string_view(report->get_msg_type()) == sc_core::SC_ID_WAIT_NOT_ALLOWED_) {
    scheduler_.fail(std::make_exception_ptr(NotModelled(fmt::format(
        "the target '{}' of '{}' calls wait in b_transport, which would hold up the whole chip; give it a b_transport "
        "that adds to the delay",
        target_.name, name()))));
  } else {
    fail(fmt::format("throws on {}: {}", describe(burst), error.what()));
  }
  sc_core::sc_stop();
}

tlm::tlm_sync_enum DramPort::nb_transport_bw(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& /*phase*/,
                                             sc_core::sc_time& /*delay*/) {
  fail("calls nb_transport_bw, though it was sent nothing by nb_transport_fw");
  return tlm::TLM_ACCEPTED;
}

tlm::tlm_generic_payload& DramPort::new_burst(std::uint64_t address, bool is_write) {
  if (spare_.empty()) {
    Burst& made = bursts_.emplace_back();
    made.data.resize(target_.burst_bytes);
    made.payload.set_mm(this);
    made.payload.set_data_ptr(made.data.data());
    spare_.push_back(&made.payload);
  }
  tlm::tlm_generic_payload& burst = *spare_.back();
  spare_.pop_back();
  burst.set_command(is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  burst.set_address(target_.base_address + address);
  burst.set_data_length(target_.burst_bytes);
  burst.set_streaming_width(target_.burst_bytes);
  burst.set_dmi_allowed(false);
  burst.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  burst.acquire();
  return burst;
}

void DramPort::free(tlm::tlm_generic_payload* payload) {
  payload->reset();
  spare_.push_back(payload);
}

std::string DramPort::describe(const tlm::tlm_generic_payload& burst) {
  return fmt::format("a {} of {} bytes at {:#x}", burst.is_write() ? "write" : "read", burst.get_data_length(),
                     burst.get_address());
}

void DramPort::fail(const std::string& does) const {
  scheduler_.fail(
      std::make_exception_ptr(InputError(fmt::format("the target '{}' of '{}' {}", target_.name, name(), does))));
}

void DramPort::check_response(const tlm::tlm_generic_payload& burst) const {
  if (!burst.is_response_ok()) fail(fmt::format("answers {} with {}", describe(burst), burst.get_response_string()));
}

}  // namespace attnsim
