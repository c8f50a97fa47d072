#include "models/tensix/modules.h"

#include <fmt/core.h>

#include <deque>
#include <tlm>

#include "models/common/schedule/scheduler_module.h"

namespace attnsim::tensix {
namespace {

using Memories = std::vector<std::unique_ptr<ChipMemory>>;

/// A request is more than the generic payload's bytes: it carries references, undefined bits and ordering.
struct Protocol {
  using tlm_payload_type = MemoryRequest;
  using tlm_phase_type = tlm::tlm_phase;
};

/// It has only the blocking interface. The convenience sockets would say so in fewer lines, but cost several cache
/// misses a packet.
class MemoryTarget final : public tlm::tlm_fw_transport_if<Protocol> {
 public:
  explicit MemoryTarget(ChipMemory& memory) : memory_(memory) {}

  void b_transport(MemoryRequest& request, sc_core::sc_time& /*delay*/) override { memory_.serve(request); }
  tlm::tlm_sync_enum nb_transport_fw(MemoryRequest& request, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& delay) override {
    b_transport(request, delay);
    return tlm::TLM_COMPLETED;
  }
  bool get_direct_mem_ptr(MemoryRequest& /*request*/, tlm::tlm_dmi& /*grant*/) override { return false; }
  unsigned int transport_dbg(MemoryRequest& /*request*/) override { return 0; }

 private:
  ChipMemory& memory_;
};

/// A core's L1 or a DRAM bank, with one binding for each NoC.
class MemoryModule final : public sc_core::sc_module {
 public:
  MemoryModule(const sc_core::sc_module_name& name, MemoryTarget& target) : sc_module(name) { socket.bind(target); }

  tlm::tlm_target_socket<32, Protocol, 2> socket{"socket"};
};

/// A packet's time has been spent in the routers when it gets here, so transactions carry no delay.
class NocModule final : public sc_core::sc_module, public tlm::tlm_bw_transport_if<Protocol>, public MemoryPort {
  std::vector<tlm::tlm_blocking_transport_if<MemoryRequest>*> targets_;  ///< The socket's, one step nearer.
  sc_core::sc_time no_delay_;

 public:
  explicit NocModule(const sc_core::sc_module_name& name) : sc_module(name) { socket.bind(*this); }

  void end_of_elaboration() override {
    for (int target = 0; target < socket.size(); ++target) targets_.push_back(socket[target]);
  }
  void transport(MemoryId memory, MemoryRequest& request) override {
    targets_[memory]->b_transport(request, no_delay_);
  }
  tlm::tlm_sync_enum nb_transport_bw(MemoryRequest& /*request*/, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    throw std::logic_error("a memory answers at once");
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

  tlm::tlm_initiator_socket<32, Protocol, 0> socket{"socket"};
};

}  // namespace

class Modules::Top final : public sc_core::sc_module {
 public:
  Top(const sc_core::sc_module_name& name, World& world, const Memories& memories)
      : sc_module(name), scheduler("scheduler", world.queue), noc0("noc0"), noc1("noc1") {
    for (const auto& memory : memories) {
      const std::string label = fmt::format("{}_{}", memory->is_l1() ? "core" : "dram", memory->id());
      MemoryModule& module = modules.emplace_back(label.c_str(), targets.emplace_back(*memory));
      noc0.socket.bind(module.socket);
      noc1.socket.bind(module.socket);
    }
  }

  SchedulerModule scheduler;
  NocModule noc0;
  NocModule noc1;
  std::deque<MemoryTarget> targets;
  std::deque<MemoryModule> modules;
};

Modules::Modules(World& world, const std::vector<std::unique_ptr<ChipMemory>>& memories) {
  if (sc_core::sc_get_status() != sc_core::SC_ELABORATION) {
    throw std::logic_error("SystemC runs one simulation in a process; fork for another");
  }
  top_ = std::make_unique<Top>("chip", world, memories);
}

Modules::~Modules() = default;

MemoryPort& Modules::port_of_noc(std::uint32_t index) { return index == 0 ? top_->noc0 : top_->noc1; }

void Modules::run(Cycle last) { top_->scheduler.run(last); }

}  // namespace attnsim::tensix

/// libsystemc refers to this, but attnsim's programs have their own main.
extern "C" [[gnu::weak]] int sc_main(int /*argc*/, char** /*argv*/) { return 1; }
