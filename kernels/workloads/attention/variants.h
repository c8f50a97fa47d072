// Reads the keys that vary plain attention: chunks, the scale, soft-capping, sinks, latent values and a page table.
#pragma once

#include "kernels/workloads/attention/workload.h"

namespace attnsim {

/// `work` must have the rest of its shape. Throws InputError.
void read_variants(Workload& work, Settings& settings, Inputs& inputs, const ModelAttention& model,
                   bool has_value_file);

}  // namespace attnsim
