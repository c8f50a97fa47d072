// The Tensix coprocessor: unpack, math and pack engines, with the Src banks and Dst between them.
// An operation takes effect as it starts; what it fills or frees becomes usable when it ends.
#pragma once

#include <deque>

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
  std::uint32_t dst_slots() const { return dst_slots_; }
  Engine& engine_of(Unit trisc) {
    return engines_.at(static_cast<std::size_t>(trisc) - static_cast<std::size_t>(Unit::kTrisc0));
  }
  const std::array<Engine, 3>& engines() const { return engines_; }
  const MathCounters& counters() const { return counters_; }
  std::deque<Letter>& mailbox(std::uint32_t from, std::uint32_t to) { return mailboxes_.at(from).at(to); }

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
  void trace_work(const Engine& engine, const Engine::Queued& queued, Cycle cycles) const;
  void unpack_operands(const Unpack& step, Engine& engine, Origin origin);
  void apply_vector_op(const VectorStep& step, const Engine& engine, Origin origin);
  void multiply_or_move(const MatrixOp& step, Origin origin);
  void finish_result(Tile& result, std::uint32_t rows, std::string_view operation, Origin origin) const;
  void count_math(Cycle MathCounters::*unit, Cycle cycles);

  Core& core_;
  World& world_;
  ComputeConfig config_;
  std::uint32_t dst_slots_ = 0;
  Readiness readiness_;
  MathCounters counters_;
  Cycle math_busy_until_ = 0;
  Handover<SrcBank> src_a_{readiness_[Need::kFreeSrcA], readiness_[Need::kFullSrcA]};
  Handover<SrcBank> src_b_{readiness_[Need::kFreeSrcB], readiness_[Need::kFullSrcB]};
  Handover<DstSection> dst_{readiness_[Need::kFreeDst], readiness_[Need::kFullDst]};
  std::array<Engine, 3> engines_;
  std::array<std::array<std::deque<Letter>, 3>, 3> mailboxes_;
};

}  // namespace attnsim::tensix
