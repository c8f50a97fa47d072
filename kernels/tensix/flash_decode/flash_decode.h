// The host plan of flash_decode: KV heads over the grid, and a head's keys over the cores of a merging tree.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/tensix/common/attention/flash_plan.h"
#include "kernels/tensix/flash_decode/query_layout.h"

namespace attnsim {

class FlashDecode final : public FlashPlan {
 public:
  explicit FlashDecode(const TensixPlanContext& context);
  /// As a stage of a layer. It reads neither the attention keys nor `q_memory`.
  FlashDecode(const TensixPlanContext& context, Workload work, const Settle& settle = {});

  const QueryLayout& layout() const { return layout_; }
  /// In the buffers "queries" and "output".
  QueryLayout::Place place_of(std::uint32_t sequence, std::uint32_t head, std::uint32_t token) const {
    return layout_.place_of({sequence, head, token});
  }

 private:
  /// The queries of one KV head that lie in one row of tiles, against all the keys that they see.
  struct Slice {
    flash::Job job;
    flash::JobExtras extras;
  };
  /// Slices whose cores pass the same keys along.
  using Chain = std::vector<Slice>;

  FlashDecode(const TensixPlanContext& context, Workload work, const Settle& settle, bool is_alone);

  std::vector<Slice> slices_of(std::uint32_t sequence, std::uint32_t kv_head, std::uint32_t first_token,
                               std::uint32_t end_token) const;
  std::vector<Chain> chains_of(std::uint32_t most_sharers) const;
  /// Both return the number of cores that read DRAM.
  std::uint32_t deal_evenly(std::uint32_t most_splits);
  std::uint32_t deal_to_teams(std::uint32_t most_splits, std::uint32_t most_sharers);
  /// Splits a slice's blocks over a tree of `members`, of which `core_of` gives the cores.
  template <typename CoreOf>
  void deal_tree(const Slice& slice, std::uint32_t members, CoreOf core_of);
  void add_tree();
  Queries queries() const;
  OutputRow output_row(std::uint32_t sequence, std::uint32_t head, std::uint32_t query) const override;

  QueryLayout layout_;
  std::uint32_t widest_tree_ = 1;
  std::uint32_t longest_chain_ = 1;
};

std::vector<Key> flash_decode_keys();

}  // namespace attnsim
