// What the plans of all attention kernels share: the workload, and the check of their output against the reference.
#pragma once

#include "kernels/attention/workload.h"
#include "kernels/plan/output_audit.h"

namespace attnsim {

class AttentionPlan : public Plan {
 public:
  std::optional<Check> check(tensix::Chip& chip) const final;
  std::optional<Array> output(tensix::Chip& chip) const final;
  double tolerance() const;
  double flops() const final { return work_.flops(); }

 protected:
  /// Where the kernel leaves one query's result: in that row of consecutive tiles of a buffer.
  struct OutputRow {
    const tensix::Buffer* buffer;
    std::uint64_t first_page;
    std::uint32_t row;
    TileFormat format;
  };

  explicit AttentionPlan(const PlanContext& context);

  virtual OutputRow output_row(std::uint32_t sequence, std::uint32_t head, std::uint32_t query) const = 0;

  Workload work_;
  tensix::ComputeConfig compute_;
  /// The most times that a running sum is rounded to bf16 on its way to the output. The tolerance grows with it.
  std::uint32_t accumulation_steps_ = 1;

 private:
  Array read_output(const OutputAudit& audit) const;
};

}  // namespace attnsim
