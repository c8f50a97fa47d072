// Tenstorrent's published NoC and DRAM measurements.
#include <fmt/core.h>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/replay/noc_scenario.h"
#include "sim/validate/median.h"
#include "sim/validate/published/tables.h"

namespace attnsim {
namespace {

std::string argument(const Row& row, std::string_view key, const std::string& column) {
  return fmt::format("{}={}", key, lowercase(row.text(column)));
}

std::string rectangle(const Row& row, const std::string& prefix) {
  const std::int64_t x = row.integer(prefix + "_x");
  const std::int64_t y = row.integer(prefix + "_y");
  return fmt::format("{},{}-{},{}", x, y, x + row.integer(prefix + "_w") - 1, y + row.integer(prefix + "_h") - 1);
}

void expect_barrier(const Row& row, const std::string& modelled) {
  if (row.cells.contains("barrier") && lowercase(row.text("barrier")) != modelled)
    throw NotModelled(fmt::format("this table's kernel has only the barrier {}", modelled));
}

Arguments noc_arguments(const Row& row) {
  expect_barrier(row, "one_at_end");
  const bool is_unicast = lowercase(row.text("mechanism")) == "unicast";
  return {chip_argument(row),
          "kernel=noc_transfers",
          argument(row, "op", is_unicast ? "op" : "mechanism"),
          argument(row, "processor", "processor"),
          argument(row, "noc", "noc"),
          "initiators=" + rectangle(row, "init"),
          "peers=" + rectangle(row, "peer"),
          argument(row, "self_is_peer", "self_is_peer"),
          argument(row, "stateful", "stateful"),
          argument(row, "transactions", "txns_per_peer"),
          argument(row, "bytes", "bytes_per_txn")};
}

Arguments dram_arguments(const Row& row) {
  expect_barrier(row, "one_at_end");
  return {chip_argument(row),
          argument(row, "chip.dram_banks", "dram_banks"),
          "kernel=dram_transfers",
          argument(row, "op", "op"),
          argument(row, "processor", "processor"),
          argument(row, "noc", "noc"),
          fmt::format("grid={}x{}", row.integer("grid_w"), row.integer("grid_h")),
          argument(row, "bank_policy", "bank_policy"),
          argument(row, "transactions", "txns_per_core"),
          argument(row, "bytes", "bytes_per_txn")};
}

Arguments atomic_arguments(const Row& row) {
  expect_barrier(row, "after_each");
  return {chip_argument(row),
          "kernel=noc_atomics",
          argument(row, "processor", "processor"),
          argument(row, "noc", "noc"),
          argument(row, "placement", "placement"),
          argument(row, "transactions", "increments"),
          argument(row, "increment", "increment_value")};
}

Arguments trace_arguments(const Row& row) {
  const std::string path = row.folder / row.text("file");
  return noc_trace_arguments(path, trace::load_noc_trace(path), {chip_argument(row)});
}

double zone_cycles(const Row& row, const Result& result) {
  if (row.choice("timed", {"one_core", "median_core", "mean_of_sender_and_receiver", "whole_grid"}) == "whole_grid") {
    return static_cast<double>(std::ranges::max(result.zones, {}, &Zone::end).end -
                               std::ranges::min(result.zones, {}, &Zone::start).start);
  }
  std::vector<double> lengths(result.zones.size());
  std::ranges::transform(result.zones, lengths.begin(), [](const Zone& zone) { return zone.end - zone.start; });
  return median(lengths);
}

}  // namespace

std::vector<TableKind> data_movement_tables() {
  return {{"NoC transfer",
           {"chip", "op", "mechanism", "processor", "noc", "stateful", "init_x", "init_y", "init_w", "init_h", "peer_x",
            "peer_y", "peer_w", "peer_h", "self_is_peer", "txns_per_peer", "bytes_per_txn", "timed"},
           "measured_cycles",
           noc_arguments,
           zone_cycles},
          {"DRAM transfer",
           {"chip", "op", "processor", "noc", "bank_policy", "dram_banks", "grid_w", "grid_h", "txns_per_core",
            "bytes_per_txn", "timed"},
           "measured_cycles",
           dram_arguments,
           zone_cycles},
          {"NoC atomic",
           {"chip", "placement", "processor", "noc", "increments", "increment_value", "timed"},
           "measured_cycles",
           atomic_arguments,
           zone_cycles},
          {"NoC trace", {"file", "chip"}, "measured_span_cycles", trace_arguments, predicted_cycles}};
}

}  // namespace attnsim
