#include "kernels/gpu/elementwise/head_kernels.h"

#include <algorithm>
#include <cmath>

namespace attnsim::rowwise {
namespace {

/// The heads of a row that one CTA takes.
struct HeadRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  /// Their first `width` values, in a matrix whose heads start `pitch` values apart.
  gpu::Rows in(const DeviceMatrix& matrix, std::uint32_t row, std::uint32_t width, std::uint32_t pitch) const {
    const std::uint32_t size = bytes_of(matrix.element);
    return {matrix.at(row, std::int64_t{first} * pitch), count, width * size, std::int64_t{pitch} * size};
  }
};

std::uint32_t head_width(const HeadNorm& norm) { return norm.gains.columns; }
std::uint32_t head_width(const HeadJoin& join) { return join.output.columns / join.heads; }

gpu::Task run_heads(gpu::WarpGroup& group, const HeadNorm& norm, std::uint32_t row, HeadRange heads) {
  const std::uint32_t width = head_width(norm);
  gpu::Fragment values = group.fragment(heads.count, width, heads.count);
  gpu::Fragment gains = group.fragment(1, width, 1);
  gpu::Fragment scales = group.fragment(heads.count, 1, heads.count);
  group.issue(kAddresses);
  co_await group.load(values, heads.in(norm.input, row, width, width), gpu::Element::kBf16);
  co_await group.load(gains, norm.gains.run(0, 0, width), gpu::Element::kBf16);
  const auto scale_of = [&](std::uint32_t head, auto, auto) {
    float squares = 0;
    for (std::uint32_t i = 0; i < width; ++i) squares += values.at(head, i) * values.at(head, i);
    return 1 / std::sqrt(squares / width + static_cast<float>(norm.epsilon)) / norm.output.scale;
  };
  group.map(scales, kWarpSum + gpu::Instructions{.special = 1, .scalar = 8}, scale_of, &values);
  const auto scaled = [&](std::uint32_t head, std::uint32_t i, float value) {
    return value * scales.at(head) * gains.at(0, i);
  };
  group.map(values, {.fma = 2}, scaled, &gains);
  co_await group.store(heads.in(norm.output, row, width, width), values, norm.output.element);
}

gpu::Task run_heads(gpu::WarpGroup& group, const HeadJoin& join, std::uint32_t row, HeadRange heads) {
  gpu::Fragment left = group.fragment(heads.count, join.left.columns / join.heads, heads.count);
  gpu::Fragment right = group.fragment(heads.count, join.right.columns / join.heads, heads.count);
  const DeviceMatrix after_left = join.output.column_range(left.columns, join.output.columns - left.columns);
  group.issue(kAddresses);
  co_await group.load(left, heads.in(join.left, row, left.columns, left.columns), gpu::Element::kBf16);
  co_await group.load(right, heads.in(join.right, row, right.columns, right.columns), gpu::Element::kBf16);
  co_await group.store(heads.in(join.output, row, left.columns, head_width(join)), left, gpu::Element::kBf16);
  co_await group.store(heads.in(after_left, row, right.columns, head_width(join)), right, gpu::Element::kBf16);
}

/// A CTA of one warp group takes as many of a row's heads as fill a run, and at least one.
template <typename Job>
gpu::Launch head_launch(const std::string& name, const std::vector<Job>& jobs) {
  std::vector<std::pair<Job, HeadRange>> shares;
  for (const Job& job : jobs) {
    const std::uint32_t heads = job.output.columns / head_width(job);
    const std::uint32_t at_once = std::max(kRun / head_width(job), 1U);
    for (std::uint32_t first = 0; first < heads; first += at_once)
      shares.emplace_back(job, HeadRange{first, std::min(at_once, heads - first)});
  }
  gpu::Launch launch = row_launch(name, jobs.front().output.rows * shares.size(), 1);
  launch.body = [shares](gpu::WarpGroup& group) {
    const auto& [job, heads] = shares[group.cta() % shares.size()];
    return run_heads(group, job, group.cta() / shares.size(), heads);
  };
  return launch;
}

}  // namespace

gpu::Launch head_norm_launch(const std::string& name, const std::vector<HeadNorm>& norms) {
  return head_launch(name, norms);
}

gpu::Launch join_launch(const std::string& name, const std::vector<HeadJoin>& joins) {
  return head_launch(name, joins);
}

}  // namespace attnsim::rowwise
