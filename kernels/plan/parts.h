// Helpers for a plan's device code and cores.
#pragma once

#include "kernels/plan/kernel.h"

namespace attnsim {

/// Sets the kernel's images, and keeps their sources for findings.
void install(tensix::Program& program, tensix::KernelSpec& kernel, std::vector<Binary> binaries);

/// One request, or three for a compute kernel. `base` has what only the caller knows: source, arguments, defines.
std::vector<BuildRequest> requests_for(const tensix::ChipSpec& chip, const tensix::Program& program,
                                       const tensix::KernelSpec& kernel, BuildRequest base);

/// Adds the built-in `<folder>/<part>`, or the user's file if the key `part` ("reader", "compute" or "writer")
/// names one. The program's circular buffers must be complete.
void add_part(const PlanContext& context, tensix::Program& program, std::string_view folder, std::string_view part,
              tensix::KernelSpec kernel, std::vector<std::uint32_t> compile_args = {});

/// `grid`, `fidelity`, `fp32_dst` and the replaceable parts, with these defaults.
std::vector<Key> tensix_keys(std::string_view fidelity, std::string_view fp32_dst);
tensix::ComputeConfig compute_config(const Settings& settings);
/// The cores of `grid`, row by row.
tensix::Cores grid_cores(const PlanContext& context);

/// Adds a circular buffer of whole tiles.
void add_tile_buffer(tensix::Program& program, const tensix::Cores& cores, std::uint32_t index, std::string name,
                     std::uint64_t pages, TileFormat format = {});

}  // namespace attnsim
