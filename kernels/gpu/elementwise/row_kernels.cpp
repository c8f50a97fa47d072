#include "kernels/gpu/elementwise/row_kernels.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "base/arithmetic.h"
#include "models/common/numbers/math/row_math.h"

namespace attnsim::rowwise {
namespace {

using gpu::Element;
using gpu::Fragment;
using gpu::Task;
using gpu::WarpGroup;

std::uint32_t groups_for(std::uint32_t columns) { return std::min(ceil_div(columns, kRun), kMostGroups); }

Task add_residual(WarpGroup& group, const Norm& norm, std::uint32_t column, Fragment& values) {
  Fragment residual = group.fragment(1, kRun, 1);
  co_await group.load(residual, norm.residual.run(group.cta(), column, kRun), Element::kBf16);
  group.map(
      values, {.fma = 1},
      [&](auto, std::uint32_t i, float value) { return (value + residual.at(0, i)) * norm.sum_scale; }, &residual);
  co_await group.store(norm.sum.run(group.cta(), column, kRun), values, Element::kBf16);
}

/// `shares` has a float for each group.
Task normalise(WarpGroup& group, const Norm& norm, gpu::Shared shares) {
  const std::uint32_t groups = shares.bytes / sizeof(float);
  const std::uint32_t first = group.index() * kRun;
  std::vector<Fragment> runs;
  std::vector<Fragment> run_gains;
  Fragment squares = group.fragment(1, 1, 1);
  group.issue(kAddresses);
  for (std::uint32_t column = first; column < norm.input.columns; column += groups * kRun) {
    Fragment& values = runs.emplace_back(group.fragment(1, kRun, 1));
    co_await group.load(values, norm.input.run(group.cta(), column, kRun), Element::kBf16);
    Fragment& gains = run_gains.emplace_back(group.fragment(1, kRun, 1));
    co_await group.load(gains, norm.gains.run(0, column, kRun), Element::kBf16);
    if (norm.residual.rows != 0) co_await add_residual(group, norm, column, values);
    const auto add_squares = [&](auto, auto, float sum) {
      for (const float value : values.values) sum += value * value;
      return sum;
    };
    group.map(squares, {.scalar = 8}, add_squares, &values);
  }
  group.issue(kWarpSum);
  co_await group.store(shares.byte_range(group.index() * sizeof(float), sizeof(float)), squares, Element::kFloat);
  co_await group.sync_threads();

  Fragment all = group.fragment(1, groups, 1);
  co_await group.load(all, shares, Element::kFloat);
  group.issue(kWarpSum + gpu::Instructions{.special = 1});
  const float scale =
      1 / std::sqrt(sum_of_row(all.values) / norm.input.columns + static_cast<float>(norm.epsilon)) / norm.output.scale;
  for (std::uint32_t i = 0; i < runs.size(); ++i) {
    const std::uint32_t column = first + i * groups * kRun;
    const Fragment& gains = run_gains[i];
    group.map(
        runs[i], {.fma = 2}, [&](auto, std::uint32_t j, float value) { return value * scale * gains.at(0, j); },
        &gains);
    co_await group.store(norm.output.run(group.cta(), column, kRun), runs[i], norm.output.element);
  }
}

struct RopeRun : RopePart {
  std::uint32_t column;
};

Task turn(WarpGroup& group, DeviceMatrix table, const std::vector<RopeRun>& runs) {
  const std::uint32_t row = group.cta();
  Fragment factors = group.fragment(1, table.columns, 1);
  Fragment values = group.fragment(1, kRun, 1);
  Fragment turned = group.fragment(1, kRun, 1);
  group.issue(kAddresses * 2);
  co_await group.load(factors, table.run(row, 0, table.columns), Element::kBf16);
  for (std::size_t index = group.index(); index < runs.size(); index += kMostGroups) {
    const RopeRun& run = runs[index];
    co_await group.load(values, run.input.run(row, run.column, kRun), Element::kBf16);
    const auto rotated = [&](auto, std::uint32_t i, auto) {
      const std::uint32_t pair = (run.column + i) % table.columns / 2;
      const float sine = factors.at(0, 2 * pair + 1);
      return values.at(0, i) * factors.at(0, 2 * pair) + values.at(0, i ^ 1U) * (i % 2 == 0 ? -sine : sine);
    };
    group.map(turned, {.fma = 2, .alu = 0.5}, rotated, &values);
    co_await group.store(run.output.run(row, run.column, kRun), turned, Element::kBf16);
  }
}

struct Pairwise {
  static constexpr std::uint32_t kGroups = 2;

  DeviceMatrix left;
  DeviceMatrix right;  ///< Empty for a function of one value.
  ScaledMatrix output;
  gpu::Instructions each;
  std::function<float(float, float)> combine;

  std::uint32_t ctas_in_row() const { return ceil_div(output.columns, kGroups * kRun); }

  Task run(WarpGroup& group) const {
    const std::uint32_t row = group.cta() / ctas_in_row();
    const std::uint32_t column = (group.cta() % ctas_in_row() * kGroups + group.index()) * kRun;
    group.issue(kAddresses);
    if (column >= output.columns) co_return;
    Fragment first = group.fragment(1, kRun, 1);
    Fragment second = group.fragment(1, kRun, 1);
    co_await group.load(first, left.run(row, column, kRun), Element::kBf16);
    if (right.rows != 0) co_await group.load(second, right.run(row, column, kRun), Element::kBf16);
    group.map(
        first, each, [&](auto, std::uint32_t i, float value) { return combine(value, second.at(0, i)) / output.scale; },
        &second);
    co_await group.store(output.run(row, column, kRun), first, output.element);
  }

  gpu::Launch launch(const std::string& name) const {
    gpu::Launch launch = row_launch(name, std::uint64_t{output.rows} * ctas_in_row(), kGroups);
    launch.body = [kernel = *this](WarpGroup& group) { return kernel.run(group); };
    return launch;
  }
};

float sigmoid(float x) { return 1 / (1 + exp2_of(-x * std::numbers::log2e_v<float>)); }

/// The share of a normal distribution that lies below x, by formula 26.2.17 of Abramowitz and Stegun.
float normal_share(float x) {
  const float t = 1 / (1 + 0.2316419F * std::abs(x));
  const float series =
      t * (0.31938153F + t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
  const float tail = series * 0.39894228F * exp2_of(-x * x / 2 * std::numbers::log2e_v<float>);
  return x < 0 ? tail : 1 - tail;
}

float gated(ops::GateFunction function, float limit, float gate, float up) {
  constexpr float kTwiceRootOf2OverPi = 1.5957691F;
  switch (function) {
    case ops::GateFunction::kSilu: return up * gate * sigmoid(gate);
    case ops::GateFunction::kSigmoid: return up * sigmoid(gate);
    case ops::GateFunction::kGelu: return up * gate * normal_share(gate);
    case ops::GateFunction::kGeluTanh:
      return up * gate * sigmoid(kTwiceRootOf2OverPi * (gate + 0.044715F * gate * gate * gate));
    case ops::GateFunction::kClampedSilu: break;
  }
  gate = std::min(gate, limit);
  return (std::clamp(up, -limit, limit) + 1) * gate * sigmoid(1.702F * gate);
}

/// For each value. All the functions have an exponential and a division.
gpu::Instructions cost_of(ops::GateFunction function) {
  constexpr gpu::Instructions kSilu = {.fma = 8, .alu = 2, .special = 2};
  if (function == ops::GateFunction::kGelu) return kSilu + gpu::Instructions{.fma = 6, .alu = 1};
  if (function == ops::GateFunction::kGeluTanh) return kSilu + gpu::Instructions{.fma = 3};
  return function == ops::GateFunction::kClampedSilu ? kSilu + gpu::Instructions{.fma = 1, .alu = 3} : kSilu;
}

}  // namespace

gpu::Launch norm_launch(const std::string& name, const Norm& norm) {
  const std::uint32_t groups = groups_for(norm.input.columns);
  gpu::Launch launch = row_launch(name, norm.input.rows, groups);
  const gpu::Shared shares = launch.shared({"squares", 1, groups * bytes_of(Element::kFloat)});
  launch.body = [norm, shares](WarpGroup& group) { return normalise(group, norm, shares); };
  return launch;
}

Matrix rope_table(const Matrix& cosines, const Matrix& sines) {
  const auto read = [cosines, sines](std::uint32_t row, std::uint32_t first, std::span<float> values) {
    for (std::uint32_t i = 0; i < values.size(); ++i)
      ((first + i) % 2 == 0 ? cosines : sines).read(row, (first + i) / 2, values.subspan(i, 1));
  };
  return {cosines.rows, 2 * cosines.columns, read};
}

gpu::Launch rope_launch(const std::string& name, const DeviceMatrix& table, const std::vector<RopePart>& parts) {
  std::vector<RopeRun> runs;
  for (const RopePart& part : parts) {
    for (std::uint32_t column = 0; column < part.input.columns; column += kRun) runs.push_back({part, column});
  }
  gpu::Launch launch = row_launch(name, table.rows, std::min<std::size_t>(runs.size(), kMostGroups));
  launch.body = [table, runs](WarpGroup& group) { return turn(group, table, runs); };
  return launch;
}

gpu::Launch add_launch(const std::string& name, const DeviceMatrix& left, const DeviceMatrix& right, float scale,
                       const DeviceMatrix& output) {
  const auto add = [scale](float first, float second) { return (first + second) * scale; };
  return Pairwise{left, right, {output}, {.fma = 1}, add}.launch(name);
}

gpu::Launch gate_launch(const std::string& name, const Gate& gate) {
  const auto combine = std::bind_front(gated, gate.function, gate.limit);
  return Pairwise{gate.gate, gate.up, gate.output, cost_of(gate.function), combine}.launch(name);
}

gpu::Launch convert_launch(const std::string& name, const DeviceMatrix& input, const ScaledMatrix& output) {
  return Pairwise{input, {}, output, {.fma = 1}, [](float value, float /*none*/) { return value; }}.launch(name);
}

}  // namespace attnsim::rowwise
