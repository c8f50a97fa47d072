// A chip as a SystemC module, installed as <attnsim/systemc.h>. Build it in your own sc_main, bind your own models of
// DRAM if you like, call sc_start, and take the outcome. It needs C++17.
#pragma once

#include <functional>
#include <memory>
#include <systemc>
#include <tlm>

#include "attnsim.h"

namespace attnsim {

class PlannedRun;
class Simulation;

inline namespace v1 {

struct ChipSetup {
  std::string scenario;                     ///< A scenario file, or empty.
  std::map<std::string, std::string> keys;  ///< As `key=value` on the command line.
  bool timing_only = false;
  /// Runs each cycle at its own SystemC time, where the chip would otherwise run ahead. It changes no result.
  bool in_step = false;
};

/// How a DRAM channel drives its target.
struct DramOptions {
  std::uint32_t burst_bytes = 64;       ///< The length and alignment of every transaction; a power of two.
  std::uint64_t base_address = 0;       ///< The target's address for byte 0 of the channel.
  std::uint32_t max_open_bursts = 256;  ///< Transactions that may await their responses at once.
  /// If the chip has only the target to wait for, and hears nothing for so long, the run ends as a hang.
  /// On a GPU, a longer delay from b_transport is an error.
  sc_core::sc_time patience{1, sc_core::SC_MS};
};

class ChipModule : public sc_core::sc_module {
 public:
  /// Plans the run and builds the chip's child modules. Throws Error.
  ChipModule(const sc_core::sc_module_name& name, const ChipSetup& setup);
  ~ChipModule() override;
  const char* kind() const override { return "attnsim_chip"; }

  double clock_mhz() const;
  /// The SystemC time at which a cycle starts.
  sc_core::sc_time time_of(std::uint64_t cycle) const;
  std::size_t dram_channels() const;

  /// Lets a TLM-2.0 target time a channel in place of the built-in model. Call it before sc_start. Throws Error.
  template <unsigned kBusWidth>
  void bind_dram(std::size_t channel, tlm::tlm_base_target_socket_b<kBusWidth>& target,
                 const DramOptions& options = {}) {
    target.get_base_port().bind(
        connect_dram(channel, target.get_base_interface(), target.get_base_export().name(), options));
  }

  /// Notified once, at the time of the run's last cycle, however the run ends.
  const sc_core::sc_event& finished_event() const;
  bool is_finished() const;

  /// What `attnsim run --json` would give. Throws Error if the run failed or has not finished.
  const Outcome& outcome();
  /// The values that `attnsim run --output` would write, in C order. Throws Error if there are none.
  std::vector<float> output();

 private:
  friend class attnsim::Simulation;
  struct Parts;

  /// For attnsim's own commands, which have read the scenario already.
  ChipModule(const sc_core::sc_module_name& name, const std::function<std::unique_ptr<PlannedRun>()>& plan);
  PlannedRun& run() const;
  tlm::tlm_bw_transport_if<>& connect_dram(std::size_t channel, tlm::tlm_fw_transport_if<>& target,
                                           const std::string& target_name, const DramOptions& options);

  std::unique_ptr<Parts> parts_;
};

}  // namespace v1
}  // namespace attnsim
