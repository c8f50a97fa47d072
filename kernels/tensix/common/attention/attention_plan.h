// What the plans of all attention kernels share: the workload, and the check of their output against the reference.
#pragma once

#include "kernels/tensix/common/output_audit.h"
#include "kernels/workloads/attention/check/precision.h"
#include "kernels/workloads/attention/workload.h"

namespace attnsim {

class AttentionPlan : public TensixPlan {
 public:
  std::optional<Check> check(tensix::Chip& chip) const final;
  std::optional<Array> output(tensix::Chip& chip) const final;
  Precision precision() const;
  double flops() const final { return work_.flops(); }

 protected:
  /// Where the kernel leaves one query's result: in that row of consecutive tiles of a buffer.
  struct OutputRow {
    const tensix::Buffer* buffer;
    std::uint64_t first_page;
    std::uint32_t row;
    TileFormat format;
  };

  AttentionPlan(const TensixPlanContext& context, Workload work);

  virtual OutputRow output_row(std::uint32_t sequence, std::uint32_t head, std::uint32_t query) const = 0;

  Workload work_;
  tensix::ComputeConfig compute_;
  std::uint32_t sum_roundings_ = 1;  ///< As in Precision, but without those of a 16-bit Dst.
  std::uint32_t block_keys_ = kTileSide;
  bool has_wide_scores_ = false;  ///< Scores are stored as fp32.

 private:
  Array read_output(const OutputAudit& audit) const;
};

}  // namespace attnsim
