// The GPU's SystemC modules. Each owns the plain class that has its behaviour, and prints that class's state.
// They have no processes or sockets between them: the scheduler's event queue runs them all.
#pragma once

#include <deque>
#include <systemc>
#include <utility>
#include <vector>

#include "models/common/systemc/dram_port.h"
#include "models/gpu/sm/sm.h"

namespace attnsim::gpu {

/// One channel of HBM. If `port` is bound, its target takes the place of the channel's own timing.
class DramModule final : public sc_core::sc_module {
 public:
  DramModule(const sc_core::sc_module_name& name, SchedulerModule& scheduler)
      : sc_module(name), port("port", scheduler) {}
  const char* kind() const override { return "attnsim_dram"; }
  void print(std::ostream& out) const override;

  HbmChannel channel;
  DramPort port;

 private:
  void end_of_elaboration() override;
};

class L2Module final : public sc_core::sc_module {
 public:
  L2Module(const sc_core::sc_module_name& name, const World& world, std::vector<HbmChannel*> channels)
      : sc_module(name), cache(world.spec, world.memory.end(), std::move(channels)) {}
  const char* kind() const override { return "attnsim_l2"; }
  void print(std::ostream& out) const override;

  L2Cache cache;
};

class SmModule final : public sc_core::sc_module {
 public:
  SmModule(const sc_core::sc_module_name& name, World& world, std::uint32_t index, L2Cache& l2)
      : sc_module(name), sm(world, index, l2) {}
  const char* kind() const override { return "attnsim_sm"; }
  void print(std::ostream& out) const override;

  Sm sm;
};

/// All the hardware. Its modules become children of the module that is under construction.
struct Modules {
  Modules(World& world, SchedulerModule& scheduler);

  std::deque<DramModule> dram;
  L2Module l2;
  std::deque<SmModule> sm_modules;
  std::vector<Sm*> sms;
};

}  // namespace attnsim::gpu
