#include "models/tensix/modules.h"

#include <fmt/core.h>

#include <tlm>

#include "models/common/scheduler_module.h"

namespace attnsim::tensix {
namespace {

/// The generic payload has the command, address and length. The data travels here, since it is more than bytes.
struct RequestExtension final : tlm::tlm_extension<RequestExtension> {
  MemoryRequest* request = nullptr;

  tlm::tlm_extension_base* clone() const override { return new RequestExtension(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    request = static_cast<const RequestExtension&>(other).request;
  }
};

/// A core's L1 or a DRAM bank, with one binding for each NoC. It has only the blocking interface. The convenience
/// sockets would say so in fewer lines, but cost several cache misses a packet.
class MemoryModule final : public sc_core::sc_module, public tlm::tlm_fw_transport_if<> {
  ChipMemory& memory_;

 public:
  MemoryModule(const sc_core::sc_module_name& name, ChipMemory& memory) : sc_module(name), memory_(memory) {
    socket.bind(*this);
  }

  void b_transport(tlm::tlm_generic_payload& transaction, sc_core::sc_time& /*delay*/) override {
    memory_.serve(*transaction.get_extension<RequestExtension>()->request);
    transaction.set_response_status(tlm::TLM_OK_RESPONSE);
  }
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& transaction, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& delay) override {
    b_transport(transaction, delay);
    return tlm::TLM_COMPLETED;
  }
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*transaction*/, tlm::tlm_dmi& /*grant*/) override { return false; }
  unsigned int transport_dbg(tlm::tlm_generic_payload& /*transaction*/) override { return 0; }

  tlm::tlm_target_socket<32, tlm::tlm_base_protocol_types, 2> socket{"socket"};
};

/// A packet's time has been spent in the routers when it gets here, so transactions carry no delay.
class NocModule final : public sc_core::sc_module, public tlm::tlm_bw_transport_if<>, public MemoryPort {
 public:
  explicit NocModule(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.bind(*this);
    transaction_.set_extension(extension_);
  }

  void transport(MemoryId memory, MemoryRequest& request) override {
    transaction_.set_command(request.kind == MemoryRequest::Kind::kRead ? tlm::TLM_READ_COMMAND
                                                                        : tlm::TLM_WRITE_COMMAND);
    transaction_.set_address(request.address);
    transaction_.set_data_length(request.bytes);
    extension_->request = &request;
    sc_core::sc_time delay;
    socket[static_cast<int>(memory)]->b_transport(transaction_, delay);
  }
  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& /*transaction*/, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    throw std::logic_error("a memory answers at once");
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

  tlm::tlm_initiator_socket<32, tlm::tlm_base_protocol_types, 0> socket{"socket"};

 private:
  tlm::tlm_generic_payload transaction_;
  RequestExtension* extension_ = new RequestExtension;  ///< The transaction owns it.
};

}  // namespace

class Modules::Top final : public sc_core::sc_module {
 public:
  Top(const sc_core::sc_module_name& name, World& world, const std::vector<std::unique_ptr<ChipMemory>>& memories)
      : sc_module(name), scheduler("scheduler", world.queue) {
    for (const auto& memory : memories) {
      const std::string label = fmt::format("{}_{}", memory->is_l1() ? "core" : "dram", memory->id());
      MemoryModule& target = *targets.emplace_back(std::make_unique<MemoryModule>(label.c_str(), *memory));
      noc0.socket.bind(target.socket);
      noc1.socket.bind(target.socket);
    }
  }

  SchedulerModule scheduler;
  NocModule noc0{"noc0"};
  NocModule noc1{"noc1"};
  std::vector<std::unique_ptr<MemoryModule>> targets;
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
