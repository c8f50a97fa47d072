#include "kernels/gpu/elementwise/row_kernels.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "base/arithmetic.h"
#include "models/common/numbers/math/row_math.h"

namespace attnsim::rowwise {
namespace {

using gpu::Element;
using gpu::Fragment;
using gpu::Task;
using gpu::WarpGroup;

/// The values that a warp group takes at a time.
constexpr std::uint32_t kRun = 8 * gpu::kGroupThreads;
constexpr std::uint32_t kMostGroups = 8;
constexpr gpu::Instructions kAddresses = {.alu = 8, .scalar = 12};
/// Five shuffles, each added to a running sum.
constexpr gpu::Instructions kWarpSum = {.memory = 5, .wavefronts = 5, .scalar = 30};

gpu::Launch row_launch(const std::string& name, std::uint64_t ctas, std::uint32_t groups) {
  gpu::Launch launch = {.name = name, .ctas = ctas, .groups = {}, .registers = 32};
  for (std::uint32_t i = 0; i < groups; ++i) launch.groups.push_back(fmt::format("warps{}", i));
  return launch;
}

std::uint32_t groups_for(std::uint32_t columns) { return std::min(ceil_div(columns, kRun), kMostGroups); }

Task add_residual(WarpGroup& group, const Norm& norm, std::uint32_t column, Fragment& values) {
  Fragment residual = group.fragment(1, kRun, 1);
  co_await group.load(residual, norm.residual.run(group.cta(), column, kRun), Element::kBf16);
  group.map(
      values, {.fma = 1}, [&](auto, std::uint32_t i, float value) { return value + residual.at(0, i); }, &residual);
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
  const float scale = 1 / std::sqrt(sum_of_row(all.values) / norm.input.columns + static_cast<float>(norm.epsilon));
  for (std::uint32_t i = 0; i < runs.size(); ++i) {
    const std::uint32_t column = first + i * groups * kRun;
    const Fragment& gains = run_gains[i];
    group.map(
        runs[i], {.fma = 2}, [&](auto, std::uint32_t j, float value) { return value * scale * gains.at(0, j); },
        &gains);
    co_await group.store(norm.output.run(group.cta(), column, kRun), runs[i], Element::kBf16);
  }
}

struct RopeRun {
  std::uint32_t input_column;
  std::uint32_t column;
  DeviceMatrix output;
};

Task turn(WarpGroup& group, DeviceMatrix input, DeviceMatrix table, const std::vector<RopeRun>& runs) {
  const std::uint32_t row = group.cta();
  Fragment factors = group.fragment(1, table.columns, 1);
  Fragment values = group.fragment(1, kRun, 1);
  Fragment turned = group.fragment(1, kRun, 1);
  group.issue(kAddresses * 2);
  co_await group.load(factors, table.run(row, 0, table.columns), Element::kBf16);
  for (std::size_t index = group.index(); index < runs.size(); index += kMostGroups) {
    const RopeRun& run = runs[index];
    const gpu::Rows target = run.output.run(row, run.column, kRun);
    co_await group.load(values, input.run(row, run.input_column, target.bytes / 2), Element::kBf16);
    const auto rotated = [&](auto, std::uint32_t i, auto) {
      const std::uint32_t pair = (run.column + i) % table.columns / 2;
      const float sine = factors.at(0, 2 * pair + 1);
      return values.at(0, i) * factors.at(0, 2 * pair) + values.at(0, i ^ 1U) * (i % 2 == 0 ? -sine : sine);
    };
    group.map(turned, {.fma = 2, .alu = 0.5}, rotated, &values);
    co_await group.store(target, turned, Element::kBf16);
  }
}

struct Pairwise {
  static constexpr std::uint32_t kGroups = 2;

  DeviceMatrix left;
  DeviceMatrix right;
  DeviceMatrix output;
  gpu::Instructions each;
  float (*combine)(float, float);

  std::uint32_t ctas_in_row() const { return ceil_div(output.columns, kGroups * kRun); }

  Task run(WarpGroup& group) const {
    const std::uint32_t row = group.cta() / ctas_in_row();
    const std::uint32_t column = (group.cta() % ctas_in_row() * kGroups + group.index()) * kRun;
    group.issue(kAddresses);
    if (column >= output.columns) co_return;
    Fragment first = group.fragment(1, kRun, 1);
    Fragment second = group.fragment(1, kRun, 1);
    co_await group.load(first, left.run(row, column, kRun), Element::kBf16);
    co_await group.load(second, right.run(row, column, kRun), Element::kBf16);
    group.map(
        first, each, [&](auto, std::uint32_t i, float value) { return combine(value, second.at(0, i)); }, &second);
    co_await group.store(output.run(row, column, kRun), first, Element::kBf16);
  }

  gpu::Launch launch(const std::string& name) const {
    gpu::Launch launch = row_launch(name, std::uint64_t{output.rows} * ctas_in_row(), kGroups);
    launch.body = [kernel = *this](WarpGroup& group) { return kernel.run(group); };
    return launch;
  }
};

}  // namespace

gpu::Launch norm_launch(const std::string& name, const Norm& norm) {
  const std::uint32_t groups = groups_for(norm.input.columns);
  gpu::Launch launch = row_launch(name, norm.input.rows, groups);
  const gpu::Shared shares = launch.shared({"squares", 1, groups * bytes_of(Element::kFloat)});
  launch.body = [norm, shares](WarpGroup& group) { return normalise(group, norm, shares); };
  return launch;
}

Matrix rope_table(std::uint32_t rows, std::uint32_t head_dim,
                  const std::function<double(std::uint32_t, std::uint32_t)>& angle) {
  return {rows, head_dim, [angle](std::uint32_t row, std::uint32_t first, std::span<float> values) {
            for (std::uint32_t i = 0; i < values.size(); ++i) {
              const double radians = angle(row, (first + i) / 2);
              values[i] = static_cast<float>((first + i) % 2 == 0 ? std::cos(radians) : std::sin(radians));
            }
          }};
}

gpu::Launch rope_launch(const std::string& name, const DeviceMatrix& input, const DeviceMatrix& table,
                        const std::vector<DeviceMatrix>& outputs) {
  std::vector<RopeRun> runs;
  std::uint32_t first = 0;
  for (const DeviceMatrix& output : outputs) {
    for (std::uint32_t column = 0; column < output.columns; column += kRun)
      runs.push_back({first + column, column, output});
    first += output.columns;
  }
  gpu::Launch launch = row_launch(name, input.rows, std::min<std::size_t>(runs.size(), kMostGroups));
  launch.body = [input, table, runs](WarpGroup& group) { return turn(group, input, table, runs); };
  return launch;
}

gpu::Launch add_launch(const std::string& name, const DeviceMatrix& left, const DeviceMatrix& right,
                       const DeviceMatrix& output) {
  return Pairwise{left, right, output, {.fma = 1}, [](float first, float second) { return first + second; }}.launch(
      name);
}

gpu::Launch silu_gate_launch(const std::string& name, const DeviceMatrix& input, const DeviceMatrix& output) {
  const auto gated = [](float gate, float up) {
    return gate / (1 + exp2_of(-gate * std::numbers::log2e_v<float>)) * up;
  };
  const std::uint32_t width = output.columns;
  return Pairwise{
      input.column_range(0, width), input.column_range(width, width), output, {.fma = 8, .alu = 2, .special = 2}, gated}
      .launch(name);
}

}  // namespace attnsim::rowwise
