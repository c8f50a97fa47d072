#include "models/tensix/dram/tlm_dram.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/arithmetic.h"

namespace attnsim::tensix {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

TlmDram::TlmDram(const sc_core::sc_module_name& name, SchedulerModule& scheduler) : DramPort(name, scheduler) {
  SC_METHOD(serve);
  sensitive << due_;
  dont_initialize();
}

void TlmDram::access(Cycle start, std::uint64_t address, std::uint32_t bytes, bool is_write, Wakeable& done) {
  Accesses& accesses = is_write ? writes_ : reads_;
  unsent_.push_back(accesses.insert(accesses.end(),
                                    {scheduler().time_of(start), burst_at(address), address + bytes, is_write, &done}));
  const std::uint64_t bursts = ceil_div(address + bytes - burst_at(address), target().burst_bytes);
  scheduler().expect_answers(bursts, unsent_.back()->start - sc_time_stamp() + target().patience);
  due_.notify(sc_core::SC_ZERO_TIME);
}

void TlmDram::serve() {
  const sc_time& now = sc_time_stamp();
  while (!responses_.empty() && responses_.begin()->first <= now)
    take_response(responses_.extract(responses_.begin()).mapped());
  if (!responses_.empty()) due_.notify(responses_.begin()->first - now);

  while (!unsent_.empty() && requesting_ == nullptr && open_.size() < target().most_open_bursts) {
    const sc_time earliest = std::max(request_ends_, unsent_.front()->start);
    if (earliest > now) return due_.notify(earliest - now);
    send_next_burst();
  }
}

void TlmDram::send_next_burst() {
  const auto access = unsent_.front();
  tlm::tlm_generic_payload& burst = new_burst(access->next_burst, access->is_write);
  access->next_burst += target().burst_bytes;
  ++access->open_bursts;
  if (access->next_burst >= access->end) unsent_.pop_front();
  if (open_.empty()) busy_since_ = sc_time_stamp();
  open_[&burst] = {access, ++sent_bursts_, sc_time_stamp()};
  requesting_ = &burst;

  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_time delay;
  switch (socket->nb_transport_fw(burst, phase, delay)) {
    case tlm::TLM_ACCEPTED: return;
    case tlm::TLM_UPDATED: return take_phase(burst, phase, delay);
    case tlm::TLM_COMPLETED: return queue_response({&burst, false}, delay);
  }
}

tlm::tlm_sync_enum TlmDram::nb_transport_bw(tlm::tlm_generic_payload& burst, tlm::tlm_phase& phase, sc_time& delay) {
  take_phase(burst, phase, delay);
  return tlm::TLM_ACCEPTED;
}

/// Phases that are not the base protocol's are ignored, as the standard asks.
void TlmDram::take_phase(tlm::tlm_generic_payload& burst, const tlm::tlm_phase& phase, const sc_time& delay) {
  if (phase == tlm::END_REQ && requesting_ == &burst) return end_request(burst, delay);
  const auto open = open_.find(&burst);
  if (phase == tlm::BEGIN_RESP && open != open_.end() && !open->second.is_answered)
    return queue_response({&burst, true}, delay);
  if (phase <= tlm::END_RESP)
    fail(fmt::format("breaks the base protocol: it sends {} out of turn for {}", phase.get_name(), describe(burst)));
}

void TlmDram::end_request(const tlm::tlm_generic_payload& burst, const sc_time& delay) {
  if (requesting_ != &burst) return;
  requesting_ = nullptr;
  request_ends_ = sc_time_stamp() + delay;
  due_.notify(delay);
}

/// A response also ends its request, if the target has left out END_REQ.
void TlmDram::queue_response(Response response, const sc_time& delay) {
  end_request(*response.burst, delay);
  open_.at(response.burst).is_answered = true;
  responses_.emplace(sc_time_stamp() + delay, response);
  due_.notify(delay);
}

void TlmDram::take_response(Response response) {
  tlm::tlm_generic_payload& burst = *response.burst;
  check_response(burst);
  if (response.needs_end) {
    tlm::tlm_phase phase = tlm::END_RESP;
    sc_time delay;
    socket->nb_transport_fw(burst, phase, delay);
  }
  const auto access = open_.extract(&burst).mapped().access;
  burst.release();
  if (open_.empty()) busy_ += sc_time_stamp() - busy_since_;
  --access->open_bursts;
  retire(access);
  scheduler().note_answer();
}

/// Writes end in order whatever the target does, since kernels rely on the order of writes to one bank.
void TlmDram::retire(Accesses::iterator access) {
  if (access->is_write) {
    for (; !writes_.empty() && writes_.front().is_over(); writes_.pop_front()) scheduler().wake(*writes_.front().done);
  } else if (access->is_over()) {
    scheduler().wake(*access->done);
    reads_.erase(access);
  }
}

Cycle TlmDram::busy_cycles() const { return scheduler().cycle_at(busy_); }

std::optional<std::string> TlmDram::describe_silence() const {
  if (open_.empty()) return std::nullopt;
  const auto& [burst, oldest] =
      *std::ranges::min_element(open_, {}, [](const auto& open) { return open.second.serial; });
  return fmt::format("the target '{}' of '{}' has not answered {}, sent at {}", target().name, name(), describe(*burst),
                     oldest.sent.to_string());
}

}  // namespace attnsim::tensix
