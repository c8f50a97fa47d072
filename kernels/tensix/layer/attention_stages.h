// The layer from the projected queries, keys and values to the attended heads: RoPE, the append, flash_decode, and
// the change back to a row for each sequence.
#pragma once

#include "kernels/tensix/flash_decode/flash_decode.h"
#include "kernels/tensix/layer/stage_list.h"
#include "kernels/workloads/layer/layer_workload.h"

namespace attnsim {

class AttentionStages {
 public:
  /// Both must outlive this.
  AttentionStages(const LayerWorkload& layer, const FlashDecode& flash);

  Activation add_to(StageList& stages, const Activation& projected) const;

  /// After the run; each is [batch, width].
  Array read_queries(const OutputAudit& audit) const;
  /// `half` is "keys" or "values".
  Array read_appended(const OutputAudit& audit, std::string_view half) const;

 private:
  tensix::Buffer add_rope(StageList& stages, const Activation& projected) const;
  void add_append(StageList& stages, const tensix::Buffer& new_rows) const;
  Activation add_merge(StageList& stages) const;
  tensix::Buffer angle_table(std::string name, double (*function)(double)) const;

  const LayerWorkload& layer_;
  const Workload& work_;
  const FlashDecode& flash_;
  layer::Heads heads_;
};

}  // namespace attnsim
