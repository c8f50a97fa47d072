#include "sim/sweep/winners.h"

#include <algorithm>

#include "sim/scenario/keys.h"

namespace attnsim {
namespace {

constexpr std::size_t kMostShapes = 256;
constexpr std::size_t kMostTies = 5;

double time_of(const SweepRow& row) { return row.number("time_us").value_or(0); }
double memory_of(const SweepRow& row) { return row.number("local_bytes").value_or(0); }
std::pair<double, double> rank_of(const SweepRow& row) { return {time_of(row), memory_of(row)}; }

std::vector<std::string> shape_of(const Sweep& sweep, const SweepRow& row) {
  std::vector<std::string> values = sweep.values(row.point());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_shape_key(sweep.keys()[i])) values[i].clear();
  }
  return values;
}

void add_to_front(std::vector<SweepRow>& front, const SweepRow& row) {
  const auto beats = [](const SweepRow& one, const SweepRow& other) {
    return time_of(one) <= time_of(other) && memory_of(one) <= memory_of(other);
  };
  if (std::ranges::any_of(front, [&](const SweepRow& other) { return beats(other, row); })) return;
  std::erase_if(front, [&](const SweepRow& other) { return beats(row, other); });
  front.insert(std::ranges::upper_bound(front, memory_of(row), {}, memory_of), row);
}

void add_if_tied(ShapeWinners& shape, const SweepRow& row) {
  const double limit = time_of(shape.best) * (1 + shape.best.number("model_error_pct").value_or(0) / 100);
  if (row.point() == shape.best.point() || time_of(row) > limit) return;
  ++shape.tie_count;
  shape.ties.insert(std::ranges::upper_bound(shape.ties, rank_of(row), {}, rank_of), row);
  if (shape.ties.size() > kMostTies) shape.ties.pop_back();
}

}  // namespace

bool is_shape_key(std::string_view key) { return has_role(key, KeyRole::kShape); }

Winners Winners::of(const Sweep& sweep, const TableFile& table) {
  Winners winners;
  std::map<std::vector<std::string>, std::size_t> places;
  table.for_each_row([&](const SweepRow& row) {
    ++winners.statuses.try_emplace(row.text("status"), StatusCount{0, row}).first->second.count;
    if (!row.is_ok()) return;
    const std::vector<std::string> shape = shape_of(sweep, row);
    if (places.size() < kMostShapes && places.emplace(shape, places.size()).second) winners.shapes.push_back({row});
    if (places.contains(shape)) {
      add_to_front(winners.shapes[places[shape]].front, row);
    } else {
      ++winners.left_out;
    }
  });
  for (ShapeWinners& shape : winners.shapes) shape.best = shape.front.back();
  table.for_each_row([&](const SweepRow& row) {
    const auto place = places.find(shape_of(sweep, row));
    if (row.is_ok() && place != places.end()) add_if_tied(winners.shapes[place->second], row);
  });
  return winners;
}

}  // namespace attnsim
