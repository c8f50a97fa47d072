// The Tensix coprocessor: unpack, math and pack engines, with the Src banks and Dst between them.
// An operation takes effect as it starts; what it fills or frees becomes usable when it ends.
#pragma once

#include <deque>

#include "models/tensix/compute/datapath.h"
#include "models/tensix/compute/engine.h"
#include "models/tensix/compute/math_counters.h"

namespace attnsim::tensix {

class Coprocessor {
 public:
  /// A word on its way from one TRISC to another.
  struct Letter {
    std::uint32_t value;
    Clock clock;
  };

  explicit Coprocessor(Core& core);

  /// Sets the configuration that takes effect at the next `reset`.
  void configure(const ComputeConfig& config) { config_ = config; }
  void reset();
  bool idle() const;
  /// Carries out the arithmetic that has been put off, which may reveal a NaN.
  void catch_up() { datapath_.catch_up(); }
  World& world() const { return world_; }
  const ComputeConfig& config() const { return config_; }
  /// Tiles that a kernel may hold in Dst at once.
  std::uint32_t dst_slots() const { return dst_slots_; }
  Engine& engine_of(Unit trisc) {
    return engines_.at(static_cast<std::size_t>(trisc) - static_cast<std::size_t>(Unit::kTrisc0));
  }
  const std::array<Engine, 3>& engines() const { return engines_; }
  MathCounters counters() const { return {unit_cycles_[0], unit_cycles_[1], either_cycles_}; }
  std::deque<Letter>& mailbox(std::uint32_t from, std::uint32_t to) { return mailboxes_.at(from).at(to); }

  void execute(Engine& engine, const Operation& operation, const Engine::Queued& queued, Origin origin);
  void take_time(const Timing& timing, Cycle now);
  const Readiness& readiness() const { return readiness_; }
  void wake_engines(EventQueue& queue);
  void announce_if_idle() const;
  /// What a blocked operation waits for, and the engine that would supply it.
  static std::pair<std::string, Unit> describe_wait(Needs needs);

  Sleepers mailbox_sleepers;

 private:
  void perform(const Reconfigure& /*step*/, Engine& /*engine*/, Origin /*origin*/) const {}
  void perform(const Unpack& step, Engine& engine, Origin origin);
  void perform(const MatrixOp& step, Engine& engine, Origin origin);
  void perform(const VectorStep& step, Engine& engine, Origin origin);
  void perform(const Pack& step, Engine& engine, Origin origin);
  void perform(DstStep step, Engine& engine, Origin origin);
  void perform(const BufferStep& step, Engine& engine, Origin origin) const;

  bool tracks_order() const { return world_.check_ordering; }
  void trace_work(const Engine& engine, const Operation& operation, const Engine::Queued& queued) const;
  void check(const StoredTile& stored, AccessKind kind, const Clock& clock, trace::SiteId site) const;

  Core& core_;
  World& world_;
  ComputeConfig config_;
  std::uint32_t dst_slots_ = 0;

  // The engines and their timing.
  Readiness readiness_;
  std::array<Cycle, 2> unit_cycles_{};  ///< The busy cycles of the matrix unit and of the vector unit.
  Cycle either_cycles_ = 0;
  Cycle math_busy_until_ = 0;
  std::array<Engine, 3> engines_;

  // For each Src bank and Dst section, the clock of the engine that filled it.
  Handover<Clock> src_a_;
  Handover<Clock> src_b_;
  Handover<Clock> dst_;

  Datapath datapath_;
  std::array<std::array<std::deque<Letter>, 3>, 3> mailboxes_;
};

}  // namespace attnsim::tensix
