// Builds a program of stages, and gives their buffers places that last for the whole run.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernels/tensix/layer/tiled_activation.h"
#include "kernels/tensix/plan.h"

namespace attnsim {

class StageList {
 public:
  /// With `keeps_l1`, activations stay in L1 while there is room. Their memory is not reused, so all can be checked.
  StageList(const TensixPlanContext& context, tensix::Program& whole, bool keeps_l1);

  const TensixPlanContext& context() const { return context_; }
  const tensix::Cores& grid() const { return grid_; }

  /// Both take a buffer that is interleaved over the DRAM banks. The second moves it to L1 if it can.
  tensix::Buffer place_in_dram(tensix::Buffer buffer);
  tensix::Buffer place_near(tensix::Buffer buffer);
  /// Activations with equally many rows, side by side in one buffer.
  std::vector<TiledActivation> place_results(const std::vector<ops::Activation>& shapes,
                                             const std::shared_ptr<const RowOrder>& order = nullptr);
  TiledActivation place_result(const ops::Activation& shape, const std::shared_ptr<const RowOrder>& order = nullptr);

  /// Keeps the buffers that `stage` will place for itself clear of those placed so far.
  void make_room_in(tensix::Program& stage) const;
  /// Keeps later buffers clear of those that `stage` has placed for itself.
  void reserve(const tensix::Program& stage);
  /// A stage that may touch these placed buffers. Place nothing else before it is added.
  tensix::Program begin(std::string name, const std::vector<tensix::Buffer>& reads,
                        const std::vector<tensix::Buffer>& writes) const;
  void add(tensix::Program stage);

  /// The buffers that `place_near` has left in DRAM.
  std::uint32_t spilled() const { return spilled_; }

  std::string prefix;  ///< Goes before the names of the stages that are added.

 private:
  const TensixPlanContext& context_;
  tensix::Program& whole_;
  tensix::Cores grid_;
  std::uint32_t l1_budget_;
  std::uint32_t l1_kept_bytes_ = 0;
  std::uint64_t dram_end_ = 0;
  std::uint32_t spilled_ = 0;
  std::set<std::uint32_t> l1_addresses_in_use_;
};

/// For a buffer of which stages write only some rows. The others are computed on, so they must be finite.
tensix::Buffer zeroed(tensix::Buffer buffer);

}  // namespace attnsim
