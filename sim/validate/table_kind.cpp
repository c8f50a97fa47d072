#include "sim/validate/table_kind.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/scenario/keys.h"
#include "sim/validate/published/tables.h"
#include "sim/validate/scenario_table.h"

namespace attnsim {
namespace {

const std::vector<TableKind>& published_kinds() {
  static const std::vector<TableKind> kinds = [] {
    std::vector<TableKind> all;
    for (const std::vector<TableKind>& group :
         {data_movement_tables(), attention_tables(), matmul_tables(), std::vector{tensix_layer_table()},
          gpu_attention_tables(), gpu_layer_tables()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return kinds;
}

struct UnmodelledTable {
  std::string_view telling_column;
  std::string_view subject;
};

constexpr auto kUnmodelledTables = std::to_array<UnmodelledTable>({
    {"measured_cycles_per_tile", "compute routines timed alone"},
    {"measured_ns_per_tile_pair", "Foundry's matmul reader"},
    {"vc_allocation", "DRAM bandwidth with unpublished placements"},
    {"known_shape", "runs whose shapes are partly unknown"},
    {"active_sms", "microbenchmarks of a GPU"},
    {"smem_bytes", "this table of a GPU's"},
    {"warp_insts", "a profiler's counters"},
    {"sm_mhz", "this table of a GPU's"},
    {"sm_clock_mhz", "microbenchmarks of a GPU"},
    {"cooperative", "layout tables, which hold no times"},
    {"thread_row", "index tables, which hold no times"},
    {"faulty_thread_rows", "index tables, which hold no times"},
});

}  // namespace

const std::string& Row::text(const std::string& column) const {
  const auto cell = cells.find(column);
  if (cell == cells.end() || cell->second.empty()) throw InputError(fmt::format("the row has no {}", column));
  return cell->second;
}

std::uint32_t Row::integer(const std::string& column) const {
  return integer_within(text(column), 0, INT32_MAX, column);
}

std::string Row::choice(const std::string& column, const std::vector<std::string>& options) const {
  return options[index_among(text(column), options, column)];
}

const TableKind& kind_of_table(const std::vector<std::string>& columns) {
  const auto has = [&](std::string_view column) { return std::ranges::count(columns, column) != 0; };
  for (const TableKind& kind : published_kinds()) {
    if (has(kind.measured) && std::ranges::all_of(kind.columns, has)) return kind;
  }
  if (const TableKind* serving = find_serving_table(columns)) return *serving;
  for (const UnmodelledTable& table : kUnmodelledTables) {
    // In a user's own table, the column may be a scenario key of the same name.
    if (is_key(table.telling_column) && has(scenario_table().measured)) continue;
    if (has(table.telling_column)) throw NotModelled(fmt::format("this release cannot validate {}", table.subject));
  }
  if (has(scenario_table().measured)) {
    check_scenario_columns(columns);
    return scenario_table();
  }
  for (const TableKind& kind : published_kinds()) {
    std::vector<std::string> missing = kind.columns;
    missing.push_back(kind.measured);
    std::erase_if(missing, has);
    if (2 * missing.size() < kind.columns.size())
      throw InputError(fmt::format("it is like a {} table, but has no {}", kind.name, fmt::join(missing, ", ")));
  }
  throw InputError("the columns are those of no published table; one of your own has scenario keys and time_us");
}

bool is_outcome(std::string_view column) {
  constexpr auto kOthers =
      std::to_array<std::string_view>({"time_us", "repeat_time_us", "spread_pct", "device_us", "golden_cycles",
                                       "last_issue_cycles", "graph_us", "rel_err", "main_us", "combine_us", "rerun_pct",
                                       "sm_clock_mhz", "sm_mhz", "regs", "spill_bytes", "smem_bytes", "status"});
  return column.starts_with("measured_") || column.starts_with("derived_") || column.starts_with("loop_") ||
         std::ranges::count(kOthers, column) != 0;
}

Arguments gpu_arguments(const Row& row, const std::string& kernel, const std::vector<std::string>& keys) {
  Arguments arguments = {"chip=" + (row.has("chip") ? row.text("chip") : "h100"), "kernel=" + kernel};
  for (const std::string& key : keys) arguments.push_back(key + "=" + row.text(key));
  return arguments;
}

double predicted_time_us(const Row& /*row*/, const Result& result) { return result.time_us(); }
double predicted_cycles(const Row& /*row*/, const Result& result) { return static_cast<double>(result.cycles); }

std::string chip_argument(const Row& row) {
  const std::string chip = lowercase(row.text("chip"));
  if (chip == "blackhole") return "chip=blackhole_p100";
  return chip == "wormhole_b0" ? "chip=wormhole" : "chip=" + row.text("chip");
}

}  // namespace attnsim
