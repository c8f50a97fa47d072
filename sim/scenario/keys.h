// Which keys exist, and what those that belong to no kernel do.
#pragma once

#include "kernels/gpu/plan.h"
#include "kernels/plan/kernel.h"
#include "sim/run/machine.h"

namespace attnsim {

std::vector<Key> general_keys();
/// Those of every kernel too.
std::vector<std::string> all_key_names();

/// A kernel of either family, for listing.
struct KernelEntry {
  std::string_view name;
  std::string_view summary;
  const std::vector<Key>* keys;
  bool is_gpu;
};

std::vector<KernelEntry> all_kernel_entries();
std::vector<std::string> all_kernel_names();

/// These throw InputError.
std::vector<KernelEntry> kernels_named(const std::string& name);
KernelEntry kernel_entry_of(const Scenario& scenario);
const Kernel& kernel_of(const Scenario& scenario);
const GpuKernel& gpu_kernel_of(const Scenario& scenario);

/// Throws an InputError, with a suggestion, for a key that does not exist. Warns of each that exists but that this
/// kernel does not use.
Settings checked_settings(const Scenario& scenario, std::string_view kernel, const std::vector<Key>& keys,
                          const RunRequest& request);

/// To be called once the kernel is planned: a key may matter only beside another.
void print_plan_warnings(const Settings& settings, std::string_view kernel, const std::vector<Key>& keys,
                         const RunRequest& request);

RunOptions run_options(const Settings& settings, const RunRequest& request);

/// Whether some kernel or chip may have this key.
bool is_key(std::string_view name);

}  // namespace attnsim
