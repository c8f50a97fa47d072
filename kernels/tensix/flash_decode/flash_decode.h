// The host plan of flash_decode: KV heads over the grid, and a head's keys over the cores of a merging tree.
#pragma once

#include "kernels/tensix/common/attention/flash_plan.h"
#include "kernels/tensix/common/device/head_layout.h"

namespace attnsim {

class FlashDecode final : public FlashPlan {
 public:
  explicit FlashDecode(const TensixPlanContext& context, const WorkloadDefaults& defaults = {});

  const flash::HeadLayout& head_layout() const { return heads_; }

 private:
  std::uint32_t units() const;
  void choose_split(std::uint32_t max_cores_per_head);
  std::size_t core_of(std::uint32_t unit, std::uint32_t member) const;
  void deal(std::uint32_t unit);
  void add_tree();
  std::shared_ptr<const Content> queries() const;
  OutputRow output_row(std::uint32_t sequence, std::uint32_t head, std::uint32_t query) const override;

  flash::HeadLayout heads_;
  std::uint32_t cores_per_unit_ = 1;
  std::uint32_t units_per_core_ = 1;
  std::uint32_t widest_tree_ = 1;
};

std::vector<Key> flash_decode_keys();

}  // namespace attnsim
