// Helpers for a plan's device code and cores.
#pragma once

#include <bit>
#include <set>
#include <string_view>

#include "kernels/tensix/plan.h"
#include "kernels/tensix/toolchain/own_binaries.h"

namespace attnsim {

/// Sets the kernel's images, and keeps their sources for findings.
void install(tensix::Program& program, tensix::KernelSpec& kernel, std::vector<Binary> binaries);

/// One request, or three for a compute kernel. `base` has what only the caller knows: source, arguments, defines.
std::vector<BuildRequest> requests_for(const tensix::ChipSpec& chip, const tensix::Program& program,
                                       const tensix::KernelSpec& kernel, BuildRequest base);

inline constexpr std::array<std::pair<std::string_view, tensix::Unit>, 3> kUsualParts = {
    {{"reader", tensix::Unit::kNcrisc}, {"compute", tensix::Unit::kTrisc0}, {"writer", tensix::Unit::kBrisc}}};

/// `name` is `<folder>/<file>`.
void add_builtin(tensix::Program& program, std::string_view name, tensix::KernelSpec kernel);

/// Adds the built-in `<folder>/<part>`, or the user's file if the key `part` ("reader", "compute" or "writer")
/// names one. The program's circular buffers must be complete.
void add_part(const TensixPlanContext& context, tensix::Program& program, std::string_view folder,
              std::string_view part, tensix::KernelSpec kernel, std::vector<std::uint32_t> compile_args = {});

Key grid_key();
/// As `add_part` for all three. The built-in code of a part that is in `extended` is `<folder>/<part>_extended`.
void add_usual_parts(const TensixPlanContext& context, tensix::Program& program, std::string_view folder,
                     tensix::KernelSpec kernel, const std::set<std::string_view>& extended,
                     bool takes_own_parts = true);

/// `grid`, `fidelity`, `fp32_dst` and the replaceable parts, with these defaults.
std::vector<Key> tensix_keys(std::string_view fidelity, std::string_view fp32_dst);
tensix::ComputeConfig compute_config(Settings& settings);
/// The cores of `grid`, row by row.
tensix::Cores grid_cores(const TensixPlanContext& context);

/// How device code names a core.
std::uint32_t packed_node(const tensix::ChipSpec& chip, tensix::CoreCoord core);

/// For a struct of words that device code reads from its arguments.
template <typename Record>
void append_words(std::vector<std::uint32_t>& words, const Record& record) {
  const auto fields = std::bit_cast<std::array<std::uint32_t, sizeof(Record) / 4>>(record);
  words.insert(words.end(), fields.begin(), fields.end());
}

/// Adds a circular buffer of whole tiles.
void add_tile_buffer(tensix::Program& program, const tensix::Cores& cores, std::uint32_t index, std::string name,
                     std::uint64_t pages, TileFormat format = {});

}  // namespace attnsim
