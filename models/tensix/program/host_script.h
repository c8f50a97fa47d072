// Plays the host's part in a run: launches the kernels, and follows the program's script of writes to and waits on L1.
#pragma once

#include "models/tensix/core/core.h"

namespace attnsim::tensix {

class HostScript final : public Wakeable, public Sleeper {
 public:
  /// `cores` is indexed as the chip's grid, and null where no kernel runs.
  HostScript(World& world, Surroundings& surroundings, const std::vector<Core*>& cores);

  /// Makes the set-up writes, launches every core, and begins the script.
  void start(const Program& program);
  /// Orders whatever is launched next after all kernels so far, which must have returned.
  void learn_from_exits();
  void run();
  void poke() override;

  /// The step at which it waits; null once the script is over.
  const HostStep* waiting_at() const { return next_ < program_->script.size() ? &program_->script[next_] : nullptr; }
  /// Whether any step writes that word. If so, a kernel that waits on the word is resident, not stuck.
  bool writes(CoreCoord core, std::uint32_t address) const;
  bool awaits(CoreCoord core, std::uint64_t address) const;
  const Clock& clock() const { return clock_; }
  trace::Event describe_wait(trace::EventKind kind);

 private:
  ChipMemory& l1_of(const HostStep& step) const { return *surroundings_.memories[world_.spec.index_of(step.core)]; }
  Core* core_of(const HostStep& step) const { return cores_[world_.spec.index_of(step.core)]; }
  bool can_take(const HostStep& step) const;
  void take(const HostStep& step);
  void write(const HostStep& step);
  void learn_from_exit(const Core& core);

  World& world_;
  Surroundings& surroundings_;
  const Program* program_ = nullptr;
  const std::vector<Core*>& cores_;
  Clock clock_;
  std::size_t next_ = 0;
  bool waiting_ = false;
};

}  // namespace attnsim::tensix
