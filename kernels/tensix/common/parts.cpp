#include "kernels/tensix/common/parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/toolchain/builtin.h"
#include "models/tensix/program/abi.h"

namespace attnsim {

using tensix::Unit;

void install(tensix::Program& program, tensix::KernelSpec& kernel, std::vector<Binary> binaries) {
  for (Binary& binary : binaries) {
    kernel.images.push_back(std::make_shared<tensix::Image>(std::move(binary.elf)));
    program.sources.merge(binary.sources);
  }
}

std::vector<BuildRequest> requests_for(const tensix::ChipSpec& chip, const tensix::Program& program,
                                       const tensix::KernelSpec& kernel, BuildRequest base) {
  base.architecture = chip.architecture;
  base.dram_banks = chip.dram.banks;
  base.l1_banks = chip.core_count();
  base.packet_bytes = chip.noc.packet_bytes;
  base.dram_alignment = chip.dram.read_alignment;
  base.compute = kernel.compute;
  for (const tensix::CircularBufferSpec& buffer : program.circular_buffers) {
    if (std::ranges::find_first_of(buffer.cores, kernel.cores) == buffer.cores.end()) continue;
    if (base.formats.try_emplace(buffer.index, buffer.format).first->second == buffer.format) continue;
    throw InputError(
        fmt::format("circular buffer {} has two formats among the cores of {}, which is built once for them all",
                    buffer.index, base.source.filename().string()));
  }
  base.unit = kernel.first_unit;
  std::vector<BuildRequest> requests(kernel.first_unit == Unit::kTrisc0 ? 3 : 1, base);
  if (requests.size() == 3) {
    requests[1].unit = Unit::kTrisc1;
    requests[2].unit = Unit::kTrisc2;
  }
  return requests;
}

void add_builtin(tensix::Program& program, std::string_view name, tensix::KernelSpec kernel) {
  install(program, kernel, builtin_kernel(name));
  program.kernels.push_back(std::move(kernel));
}

void add_part(const TensixPlanContext& context, tensix::Program& program, std::string_view folder,
              std::string_view part, tensix::KernelSpec kernel, std::vector<std::uint32_t> compile_args) {
  if (!context.settings.has(part)) return add_builtin(program, fmt::format("{}/{}", folder, part), std::move(kernel));
  BuildRequest base = {.source = context.settings.text(part)};
  base.noc = part == "writer" ? 1 : 0;
  base.compile_args = std::move(compile_args);
  install(program, kernel, own_binaries(context.inputs, requests_for(context.chip, program, kernel, std::move(base))));
  program.kernels.push_back(std::move(kernel));
}

void add_usual_parts(const TensixPlanContext& context, tensix::Program& program, std::string_view folder,
                     tensix::KernelSpec kernel, const std::set<std::string_view>& extended, bool takes_own_parts) {
  for (const auto& [part, unit] : kUsualParts) {
    kernel.first_unit = unit;
    if (takes_own_parts && context.settings.has(part)) {
      add_part(context, program, folder, part, kernel);
    } else {
      add_builtin(program, fmt::format("{}/{}{}", folder, part, extended.contains(part) ? "_extended" : ""), kernel);
    }
  }
}

std::uint32_t packed_node(const tensix::ChipSpec& chip, tensix::CoreCoord core) {
  const tensix::Node node = chip.node_of(core);
  return node.x | node.y << ATTNSIM_NOC_NODE_BITS;
}

Key grid_key() {
  return keys::tuning("grid", keys::text(), "", "Cores to use, as COLUMNSxROWS; the whole chip by default");
}

std::vector<Key> tensix_keys(std::string_view fidelity, std::string_view fp32_dst) {
  using namespace keys;
  return {grid_key(),
          storage("fidelity", one_of({"LoFi", "HiFi2", "HiFi3", "HiFi4"}), fidelity,
                  "Passes of the matrix engine: more are slower and more exact"),
          storage("fp32_dst", flag(), fp32_dst, "Accumulate in 32 bits, with half as many Dst tiles"),
          code("reader", path(), "", "A source file to run in place of the built-in reader"),
          code("compute", path(), "", "A source file to run in place of the built-in compute kernel"),
          code("writer", path(), "", "A source file to run in place of the built-in writer")};
}

tensix::ComputeConfig compute_config(Settings& settings) {
  return {.fidelity = fidelity_named(settings.text("fidelity"), "fidelity"), .fp32_dst = settings.flag("fp32_dst")};
}

tensix::Cores grid_cores(const TensixPlanContext& context) {
  const tensix::ChipSpec& chip = context.chip;
  std::uint32_t width = chip.grid_width();
  std::uint32_t height = chip.grid_height();
  if (context.settings.has("grid")) {
    const std::vector<std::string> sides = split(context.settings.text("grid"), "xX");
    if (sides.size() != 2)
      throw InputError("grid",
                       fmt::format("grid must be COLUMNSxROWS, such as 8x8, not '{}'", context.settings.text("grid")));
    width = integer_within(sides[0], 1, width, "the grid's columns on " + chip.name);
    height = integer_within(sides[1], 1, height, "the grid's rows on " + chip.name);
  }
  tensix::Cores cores;
  for (std::uint32_t i = 0; i < width * height; ++i) cores.push_back({i % width, i / width});
  return cores;
}

void add_tile_buffer(tensix::Program& program, const tensix::Cores& cores, std::uint32_t index, std::string name,
                     std::uint64_t pages, TileFormat format) {
  const auto capped = static_cast<std::uint32_t>(std::min<std::uint64_t>(pages, UINT32_MAX));
  program.circular_buffers.push_back({index, std::move(name), cores, capped, format.bytes(), format});
}

}  // namespace attnsim
