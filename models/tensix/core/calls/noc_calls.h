// The data-movement calls: transfers, their remembered state and tags, and barriers.
#pragma once

#include "models/tensix/core/checks/transfer_check.h"
#include "models/tensix/noc/interface.h"

namespace attnsim::tensix {

class NocCalls {
 public:
  explicit NocCalls(Processor& processor);

  bool serve(std::uint32_t service);
  void on_exit() { check_.on_exit(); }
  /// Reports transfers that the kernel left un-awaited. Call it after the run: another core may yet see them arrive.
  void report_unawaited(bool run_hung) { check_.report_unawaited(run_hung); }
  void report_told_too_soon(const Clock& host) { check_.report_told_too_soon(host); }

 private:
  /// What a command slot remembers between calls.
  struct SlotState {
    bool is_set = false;
    std::uint64_t address = 0;
    std::uint32_t operand = 0;
    std::uint32_t byte_enables = 0xF;
    std::uint32_t channel = 0;
    std::uint32_t tag = 0;
  };

  /// The processor's end of one NoC.
  struct Side {
    explicit Side(Sleeper& owner) : interface(owner) { objects.fill(trace::kNone); }

    std::array<trace::ObjectId, kBarrierKinds + 1> objects;
    std::uint32_t set_read_tag = 0;
    std::array<SlotState, 4> states{};
    NocInterface interface;
  };

  std::uint32_t flags() const { return processor_.hart().argument(0); }
  std::uint32_t noc_index() const { return flags() & ATTNSIM_NOC_1; }
  Noc& noc() const { return *nocs_[noc_index()]; }
  Side& side() { return sides_[noc_index()]; }
  std::optional<std::uint32_t> explicit_tag() const;
  SlotState& state_of(std::uint32_t service);
  Cycle call_cycles(std::uint32_t service) const;

  void set_tag();
  void note_unset_read_tag() const;
  bool transfer(std::uint32_t service);
  Transfer& describe_transfer(std::uint32_t service);
  void begin(Transfer& transfer);
  void announce(const Transfer& transfer) const;
  static void tally(const Transfer& transfer);
  bool barrier();
  bool ask_barrier();
  const NocInterface::Counter& counter();
  Wait describe_barrier();
  trace::ObjectId object_for(std::uint32_t index, trace::ObjectKind kind, std::string_view name);
  trace::ObjectId new_object(trace::ObjectKind kind, std::string_view name) const;

  Processor& processor_;
  Transfer* issuing_ = nullptr;
  std::array<Noc*, 2> nocs_;
  Endpoint own_end_;
  std::array<std::uint64_t, 4> recent_transfers_{};
  TransferCheck check_;
  std::array<Side, 2> sides_;
};

}  // namespace attnsim::tensix
