// The Tensix chip's SystemC modules. Each owns the plain class that has its behaviour, and prints that class's state.
// They have no processes or sockets between them: the scheduler's event queue runs them all.
#pragma once

#include <deque>
#include <systemc>

#include "models/tensix/core/core.h"
#include "models/tensix/dram/tlm_dram.h"
#include "models/tensix/noc/noc.h"

namespace attnsim::tensix {

/// One index of a core's circular buffers. Each stage of a program configures it anew, or leaves it empty.
class CircularBufferModule final : public sc_core::sc_module {
 public:
  explicit CircularBufferModule(const sc_core::sc_module_name& name) : sc_module(name) {}
  const char* kind() const override { return "attnsim_circular_buffer"; }
  void print(std::ostream& out) const override;

  std::unique_ptr<CircularBuffer> buffer;
};

/// A core's L1, with a child for each circular buffer that any stage of the program has there.
class L1Module final : public sc_core::sc_module {
 public:
  L1Module(const sc_core::sc_module_name& name, World& world, CoreCoord coord);
  const char* kind() const override { return "attnsim_l1"; }
  void print(std::ostream& out) const override;

  /// Replaces the circular buffers with those of one launch.
  CircularBuffers configure(const Program& launch);

  ChipMemory memory;

 private:
  World& world_;
  CoreCoord coord_;
  std::array<std::unique_ptr<CircularBufferModule>, ATTNSIM_MAX_CBS> buffers_;
};

class CoreModule final : public sc_core::sc_module {
 public:
  CoreModule(const sc_core::sc_module_name& name, World& world, CoreCoord coord)
      : sc_module(name), l1("l1", world, coord) {}
  const char* kind() const override { return "attnsim_core"; }
  void print(std::ostream& out) const override;

  L1Module l1;
  std::unique_ptr<Core> core;  ///< The processors and engines. Null until a kernel is placed here.
};

/// One DRAM bank with its channel. If `port` is bound, its target takes the place of the channel's own timing.
class DramModule final : public sc_core::sc_module {
 public:
  DramModule(const sc_core::sc_module_name& name, World& world, SchedulerModule& scheduler, std::uint32_t bank);
  const char* kind() const override { return "attnsim_dram"; }
  void print(std::ostream& out) const override;

  ChipMemory memory;
  DramChannel channel;
  TlmDram port;

 private:
  void end_of_elaboration() override;
};

class NocModule final : public sc_core::sc_module {
 public:
  NocModule(const sc_core::sc_module_name& name, World& world, std::uint32_t index,
            const std::vector<ChipMemory*>& memories, const std::vector<DramChannel*>& channels)
      : sc_module(name), noc(world, index, memories, channels) {}
  const char* kind() const override { return "attnsim_noc"; }
  void print(std::ostream& out) const override;

  Noc noc;
};

/// All the hardware. Its modules become children of the module that is under construction.
struct Modules {
  Modules(World& world, SchedulerModule& scheduler);

  std::deque<CoreModule> cores;  ///< Indexed as the grid.
  std::deque<DramModule> dram;
  std::deque<NocModule> nocs;
  Surroundings surroundings;
};

}  // namespace attnsim::tensix
