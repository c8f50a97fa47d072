// The Tensix coprocessor: unpack, math and pack engines, with the Src banks and Dst between them.
// An operation takes effect as it starts; what it fills or frees becomes usable when it ends.
#pragma once

#include "models/tensix/compute/engine.h"
#include "models/tensix/compute/math_counters.h"
#include "models/tensix/compute/registers.h"

namespace attnsim::tensix {

class Coprocessor {
 public:
  /// A word on its way from one TRISC to another.
  struct Letter {
    std::uint32_t value;
    Clock clock;
  };

  explicit Coprocessor(Core& core);

  /// Takes effect at the next `reset`.
  void configure(const ComputeConfig& config) { config_ = config; }
  void reset();
  bool idle() const;
  World& world() const { return world_; }
  const ComputeConfig& config() const { return config_; }
  /// Tiles that a kernel may hold in Dst at once.
  std::uint32_t dst_slots() const;
  Engine& engine_of(Unit trisc) {
    return engines_.at(static_cast<std::size_t>(trisc) - static_cast<std::size_t>(Unit::kTrisc0));
  }
  const std::array<Engine, 3>& engines() const { return engines_; }
  const MathCounters& counters() const { return counters_; }
  std::deque<Letter>& mailbox(std::uint32_t from, std::uint32_t to) { return mailboxes_.at(from).at(to); }

  /// When the operation could start, or kNever while it waits for another engine.
  Cycle ready_at(const Operation& operation) const;
  /// Returns the cycles for which the engine is busy.
  Cycle execute(Engine& engine, const Engine::Queued& queued, Origin origin);
  void wake_engines();
  /// What a blocked operation waits for, and the engine that would supply it.
  static std::pair<std::string, Unit> describe_wait(const Operation& operation);

  Sleepers mailbox_sleepers;

 private:
  Cycle perform(const Reconfigure& step, Engine& engine, Origin origin) const;
  Cycle perform(const Unpack& step, Engine& engine, Origin origin);
  Cycle perform(const MatrixOp& step, Engine& engine, Origin origin);
  Cycle perform(const VectorStep& step, Engine& engine, Origin origin);
  Cycle perform(const Pack& step, Engine& engine, Origin origin);
  Cycle perform(DstStep step, Engine& engine, Origin origin);
  Cycle perform(const BufferStep& step, Engine& engine, Origin origin) const;

  bool tracks_order() const { return world_.options.check_ordering; }
  void multiply_or_move(const MatrixOp& step, Origin origin);
  void finish_result(Tile& result, std::string_view operation, Origin origin) const;
  void count_math(Cycle MathCounters::*unit, Cycle cycles);

  Core& core_;
  World& world_;
  ComputeConfig config_;
  std::array<Engine, 3> engines_;
  Handover<Tile> src_a_{2};
  Handover<Tile> src_b_{2};
  Handover<DstSection> dst_;
  Cycle vector_unit_free_at_ = 0;
  std::array<std::array<std::deque<Letter>, 3>, 3> mailboxes_;
  MathCounters counters_;
  Cycle math_busy_until_ = 0;
};

}  // namespace attnsim::tensix
