#include "kernels/gpu/operations/routing_kernels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include "base/arithmetic.h"
#include "kernels/gpu/elementwise/row_launch.h"
#include "models/common/numbers/math/row_math.h"

namespace attnsim::rowwise {
namespace {

constexpr std::uint32_t kIndexBytes = sizeof(std::int32_t);
constexpr std::uint32_t kShufflesInWarp = 5;
/// The choices that a warp group sorts at a time.
constexpr std::uint32_t kSortRun = 4 * gpu::kGroupThreads;

std::span<const std::uint8_t> bytes_in(std::span<const std::uint32_t> indices) {
  return {reinterpret_cast<const std::uint8_t*>(indices.data()), indices.size_bytes()};
}

/// Turns a row of logits into scores.
void score(gpu::WarpGroup& group, ops::Scoring scoring, gpu::Fragment& logits) {
  constexpr float kLog2e = std::numbers::log2e_v<float>;
  if (scoring == ops::Scoring::kSigmoid) {
    group.map(logits, {.fma = 2, .special = 2}, [](auto, auto, float x) { return 1 / (1 + exp2_of(-x * kLog2e)); });
    return;
  }
  gpu::Fragment largest = group.fragment(1, 1, 1);
  gpu::Fragment total = group.fragment(1, 1, 1);
  group.fill(largest, -INFINITY);
  group.fill(total, 0);
  group.row_max(largest, logits);
  group.exp2(logits, kLog2e, largest);
  group.add_row_sums(total, logits);
  group.map(total, {.special = 1}, [](auto, auto, float sum) { return 1 / sum; });
  group.scale_rows(logits, total);
}

gpu::Task choose(gpu::WarpGroup& group, const TopK& top_k) {
  const ops::Route& route = top_k.route;
  const std::uint32_t token = group.cta();
  const std::uint32_t count = route.routing->per_token;
  const auto chosen = std::span(route.routing->choices).subspan(std::size_t{token} * count, count);
  gpu::Fragment scores = group.fragment(1, top_k.logits.columns, 1);
  gpu::Fragment weights = group.fragment(1, count, 1);
  group.issue(kAddresses);
  co_await group.load(scores, top_k.logits.run(token, 0, scores.columns), gpu::Element::kBf16);
  score(group, route.scoring, scores);
  // Each round finds the largest score that is left, and then the first expert that has it.
  for (std::uint32_t round = 0; round < count; ++round) {
    group.issue({.alu = 3.0 * ceil_div(scores.columns, gpu::kGroupThreads)});
    group.stall_on_exchanges(2 * kShufflesInWarp, 0);
  }
  const auto weight_of = [&](auto, std::uint32_t choice, auto) {
    float total = 0;
    for (const std::uint32_t expert : chosen) total += scores.at(0, expert);
    return route.scale * scores.at(0, chosen[choice]) / (route.normalises && total > 0 ? total : 1);
  };
  group.map(weights, {.fma = 2, .special = 1}, weight_of, &scores);
  co_await group.store(top_k.weights.run(token, 0, count), weights, gpu::Element::kBf16);
  const gpu::Rows row = {top_k.choices + std::int64_t{token} * count * kIndexBytes, 1, count * kIndexBytes};
  co_await group.write(row, bytes_in(chosen));
}

struct Sort {
  gpu::Global choices;
  gpu::Global sorted;
  std::uint32_t experts = 0;
  std::vector<std::int64_t> offsets;  ///< Of each choice in `sorted`.

  std::uint32_t total() const { return offsets.size(); }
  std::uint32_t groups() const { return std::min(ceil_div(total(), kSortRun), kMostGroups); }

  gpu::Task run(gpu::WarpGroup& group) const {
    // Each of a thread's four choices adds to its expert's counter in shared memory.
    constexpr gpu::Instructions kCounting = {.alu = 8, .memory = 4, .wavefronts = 8};
    std::vector<std::uint8_t> chosen(kSortRun * kIndexBytes);
    group.issue(kAddresses);
    for (std::uint32_t first = group.index() * kSortRun; first < total(); first += groups() * kSortRun) {
      const gpu::Rows run = {choices + first * kIndexBytes, 1, std::min(kSortRun, total() - first) * kIndexBytes};
      co_await group.read(run, chosen);
      group.issue(kCounting);
    }
    co_await group.sync_threads();
    // A prefix sum of the counters gives each expert's first place.
    group.stall_on_exchanges(std::bit_width(experts), 2);
    co_await group.sync_threads();
    for (std::uint32_t first = group.index() * kSortRun; first < total(); first += groups() * kSortRun) {
      std::vector<std::uint32_t> numbers(std::min(kSortRun, total() - first));
      std::iota(numbers.begin(), numbers.end(), first);
      group.issue(kCounting);
      group.stall_on_exchanges(0, 1);
      const gpu::Rows places = gathered(sorted, std::span(offsets).subspan(first, numbers.size()), kIndexBytes);
      co_await group.write(places, bytes_in(numbers));
    }
  }
};

gpu::Task add_choices(gpu::WarpGroup& group, const ChoiceSum& sum) {
  constexpr std::uint32_t kMostAtOnce = 8;
  const std::uint32_t runs = ceil_div(sum.output.columns, kRun);
  const std::uint32_t token = group.cta() / runs;
  const std::uint32_t column = group.cta() % runs * kRun;
  const std::uint32_t count = sum.weights.columns;
  const std::uint32_t at_once = std::min(count, kMostAtOnce);
  gpu::Fragment weights = group.fragment(1, count, 1);
  gpu::Fragment rows = group.fragment(at_once, kRun, at_once);
  gpu::Fragment total = group.fragment(1, kRun, 1);
  group.issue(kAddresses);
  group.fill(total, 0);
  co_await group.load(weights, sum.weights.run(token, 0, count), gpu::Element::kBf16);
  for (std::uint32_t first = 0; first < count; first += at_once) {
    gpu::Rows source = sum.input.run(token * count + first, column, kRun);
    source.count = std::min(at_once, count - first);
    source.stride = std::int64_t{sum.input.pitch} * bytes_of(sum.input.element);
    co_await group.load(rows, source, gpu::Element::kBf16);
    group.map(
        rows, {.fma = 0.5},
        [&](std::uint32_t row, auto, float value) {
          return row < source.count ? value * weights.at(0, first + row) : 0;
        },
        &weights);
    const auto add_rows = [&](auto, std::uint32_t i, float value) {
      for (std::uint32_t row = 0; row < source.count; ++row) value += rows.at(row, i);
      return value;
    };
    group.map(total, {.fma = 0.5 * at_once}, add_rows, &rows);
  }
  co_await group.store(sum.output.run(token, column, kRun), total, gpu::Element::kBf16);
}

}  // namespace

gpu::Launch top_k_launch(const std::string& name, const TopK& top_k) {
  gpu::Launch launch = row_launch(name, top_k.logits.rows, 1);
  launch.body = [top_k](gpu::WarpGroup& group) { return choose(group, top_k); };
  return launch;
}

gpu::Launch sort_launch(const std::string& name, const ops::Routing& routing, gpu::Global choices, gpu::Global sorted) {
  Sort sort = {choices, sorted, routing.experts, std::vector<std::int64_t>(routing.choices.size())};
  std::int64_t place = 0;
  for (const std::vector<std::uint32_t>& of_expert : routing.choices_by_expert()) {
    for (const std::uint32_t choice : of_expert) sort.offsets[choice] = kIndexBytes * place++;
  }
  gpu::Launch launch = row_launch(name, 1, sort.groups());
  launch.body = [sort](gpu::WarpGroup& group) { return sort.run(group); };
  return launch;
}

gpu::Launch choice_sum_launch(const std::string& name, const ChoiceSum& sum) {
  gpu::Launch launch = row_launch(name, std::uint64_t{sum.output.rows} * ceil_div(sum.output.columns, kRun), 1);
  launch.body = [sum](gpu::WarpGroup& group) { return add_choices(group, sum); };
  return launch;
}

}  // namespace attnsim::rowwise
