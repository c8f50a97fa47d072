#include "models/gpu/modules.h"

#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

namespace attnsim::gpu {
namespace {

/// A tile's rows do not fit the generic payload's one address, so they travel here.
struct RowsExtension final : tlm::tlm_extension<RowsExtension> {
  MemoryRequest* request = nullptr;

  tlm::tlm_extension_base* clone() const override { return new RowsExtension(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    request = static_cast<const RowsExtension&>(other).request;
  }
};

/// L2, with the HBM channels behind it.
class L2Module final : public sc_core::sc_module {
 public:
  L2Module(const sc_core::sc_module_name& name, L2Cache& cache) : sc_module(name), cache_(cache) {
    socket.register_b_transport(this, &L2Module::transport);
  }

  tlm_utils::multi_passthrough_target_socket<L2Module> socket{"socket"};

 private:
  void transport(int /*sm*/, tlm::tlm_generic_payload& transaction, sc_core::sc_time& /*delay*/) {
    cache_.transport(*transaction.get_extension<RowsExtension>()->request);
    transaction.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  L2Cache& cache_;
};

class SmModule final : public sc_core::sc_module, public L2Port {
 public:
  explicit SmModule(const sc_core::sc_module_name& name) : sc_module(name) {
    transaction_.set_extension(new RowsExtension);
  }

  void transport(MemoryRequest& request) override {
    transaction_.set_command(request.is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
    transaction_.set_address(request.base + request.rows.first.offset);
    transaction_.set_data_length(request.rows.count * request.rows.bytes);
    transaction_.get_extension<RowsExtension>()->request = &request;
    sc_core::sc_time delay;
    socket->b_transport(transaction_, delay);
  }

  tlm_utils::simple_initiator_socket<SmModule> socket{"socket"};

 private:
  tlm::tlm_generic_payload transaction_;
};

}  // namespace

class Modules::Top final : public sc_core::sc_module {
 public:
  Top(const sc_core::sc_module_name& name, L2Cache& cache, std::uint32_t count) : sc_module(name), l2("l2", cache) {
    while (sms.size() < count) {
      const std::string label = "sm" + std::to_string(sms.size());
      sms.emplace_back(std::make_unique<SmModule>(label.c_str()))->socket.bind(l2.socket);
    }
  }

  L2Module l2;
  std::vector<std::unique_ptr<SmModule>> sms;
};

Modules::Modules(L2Cache& l2, std::uint32_t sms) { top_ = std::make_unique<Top>("gpu", l2, sms); }

Modules::~Modules() = default;

L2Port& Modules::port_of_sm(std::uint32_t sm) { return *top_->sms.at(sm); }

}  // namespace attnsim::gpu
