#include "sim/replay/noc_scenario.h"

#include <fmt/format.h>

#include "base/error.h"
#include "models/gpu/spec.h"
#include "models/tensix/spec.h"
#include "sim/scenario/chips.h"
#include "sim/scenario/scenario.h"

namespace attnsim {
namespace {

/// The columns and rows that have cores.
class Grid {
 public:
  explicit Grid(const tensix::ChipSpec& chip)
      : columns(chip.tensix_columns.begin(), chip.tensix_columns.end()),
        rows(chip.tensix_rows.begin(), chip.tensix_rows.end()),
        chip_(chip) {}

  /// No core shares a column with DRAM. Nodes that cannot be cores are left for the plan to refuse.
  void include(trace::NocNode node) {
    const auto x = static_cast<std::uint32_t>(node.x);
    const auto y = static_cast<std::uint32_t>(node.y);
    if (x >= chip_.noc.columns || y >= chip_.noc.rows) return;
    if (std::ranges::count(chip_.dram.endpoints.front(), x, &tensix::Node::x) != 0) return;
    columns.insert(x);
    rows.insert(y);
  }

  std::set<std::uint32_t> columns;
  std::set<std::uint32_t> rows;

 private:
  const tensix::ChipSpec& chip_;
};

}  // namespace

std::vector<std::string> noc_trace_arguments(const std::string& path, const trace::NocTrace& recorded,
                                             const std::vector<std::string>& overrides) {
  std::vector<std::string> arguments = overrides;
  Scenario scenario;
  for (const std::string& assignment : overrides) scenario.set(assignment);
  if (!scenario.values().contains("chip")) scenario.set(arguments.emplace_back("chip=wormhole"));
  Inputs inputs;
  const ChipFile file = chip_of(scenario.values(), inputs);
  if (family_of(file) != ChipFamily::kTensix)
    throw InputError("a NoC trace needs a Tensix chip, such as chip=wormhole");
  const auto chip = tensix::ChipSpec::from(file);

  Grid grid(chip);
  for (const trace::NocStream& stream : recorded.streams) {
    grid.include(stream.core);
    for (const trace::NocCall& call : stream.calls) {
      grid.include(call.target);
      grid.include(call.multicast_end);
    }
  }
  if (grid.columns.size() > chip.grid_width())
    arguments.push_back(fmt::format("chip.tensix_columns={}", fmt::join(grid.columns, ",")));
  if (grid.rows.size() > chip.grid_height())
    arguments.push_back(fmt::format("chip.tensix_rows={}", fmt::join(grid.rows, ",")));
  arguments.insert(arguments.end(), {"kernel=noc_trace", "calls=" + path});
  return arguments;
}

}  // namespace attnsim
