#include "kernels/workloads/layer/graph/routing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/workloads/attention/workload.h"
#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

/// The indices of the `count` largest values, largest first. Of equal ones the first wins.
std::vector<std::uint32_t> best_of(std::span<const float> values, std::size_t count) {
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::uint32_t index) { return std::isnan(values[index]) ? -INFINITY : values[index]; });
  order.resize(std::min(count, order.size()));
  return order;
}

std::vector<float> within_best_groups(std::span<const float> scores, const Selection& selection) {
  const std::size_t size = scores.size() / selection.groups;
  std::vector<float> merits(selection.groups);
  for (std::size_t group = 0; group < merits.size(); ++group) {
    const std::span<const float> own = scores.subspan(group * size, size);
    for (const std::uint32_t index : best_of(own, selection.scores_of_group)) merits[group] += own[index];
  }
  std::vector<float> kept(scores.size(), -INFINITY);
  for (const std::uint32_t group : best_of(merits, selection.kept_groups))
    std::ranges::copy(scores.subspan(group * size, size), &kept[group * size]);
  return kept;
}

/// Each token picks its experts one after another, each by its popularity among those that are left.
ops::Routing one_draw(const std::vector<std::uint64_t>& popularity, std::uint32_t tokens, std::uint32_t per_token,
                      Random& random) {
  ops::Routing routing = {static_cast<std::uint32_t>(popularity.size()), per_token, {}};
  const std::uint64_t whole = std::accumulate(popularity.begin(), popularity.end(), std::uint64_t{0});
  for (std::uint32_t token = 0; token < tokens; ++token) {
    std::vector<std::uint64_t> left = popularity;
    std::uint64_t total = whole;
    for (std::uint32_t choice = 0; choice < per_token; ++choice) {
      std::uint32_t expert = 0;
      for (std::uint64_t point = random.below(total); point >= left[expert]; ++expert) point -= left[expert];
      routing.choices.push_back(expert);
      total -= std::exchange(left[expert], 0);
    }
  }
  return routing;
}

}  // namespace

RoutingRule RoutingRule::parse(const std::string& text, std::uint64_t seed) {
  constexpr double kMostSkew = 8;
  const std::string rule = lowercase(text);
  if (rule == "uniform") return {Kind::kDrawn, 0, seed};
  if (rule == "balanced") return {Kind::kBalanced};
  if (rule == "router") return {Kind::kRouter};
  const double skew = rule.starts_with("zipf:") ? parse_number(rule.substr(rule.find(':') + 1)).value_or(-1) : -1;
  if (skew >= 0 && skew <= kMostSkew) return {Kind::kDrawn, skew, seed};
  throw InputError("routing", fmt::format("routing must be uniform, balanced, router, or zipf:S with S from 0 to {}, "
                                          "not '{}'",
                                          kMostSkew, printable(text)));
}

std::string RoutingRule::name() const {
  if (kind == Kind::kDrawn) return skew == 0 ? "uniform" : fmt::format("zipf:{:g}", skew);
  return kind == Kind::kBalanced ? "balanced" : "the router's";
}

ops::Routing routing_by_rule(const RoutingRule& rule, std::uint32_t tokens, const ExpertsSpec& experts) {
  const std::size_t choices = std::size_t{tokens} * experts.per_token;
  if (rule.kind != RoutingRule::Kind::kDrawn) {
    ops::Routing routing = {experts.count, experts.per_token, std::vector<std::uint32_t>(choices)};
    for (std::size_t choice = 0; choice < choices; ++choice) routing.choices[choice] = choice % experts.count;
    return routing;
  }
  std::vector<std::uint64_t> popularity;
  for (const std::uint32_t rank : shuffled_pages(experts.count, rule.seed))
    popularity.push_back(1 + static_cast<std::uint64_t>(0x1p32 * std::pow(rank + 1, -rule.skew)));
  // Draws of many choices differ little.
  std::vector<ops::Routing> draws(choices < 4096 ? 15 : 1);
  Random random(~rule.seed);
  for (ops::Routing& draw : draws) draw = one_draw(popularity, tokens, experts.per_token, random);
  std::ranges::stable_sort(draws, {}, experts_reached);
  return draws[draws.size() / 2];
}

ops::Routing routing_by_scores(const Array& scores, const ExpertsSpec& experts) {
  Selection selection = experts.selection;
  // Keys may have changed the experts so that the model's groups no longer suit them.
  if (selection.groups == 0 || experts.count % selection.groups != 0 ||
      std::uint64_t{experts.count} / selection.groups * selection.kept_groups < experts.per_token)
    selection = {};
  ops::Routing routing = {experts.count, experts.per_token, {}};
  for (std::size_t token = 0; token < scores.shape[0]; ++token) {
    const std::vector<float> eligible = within_best_groups(row_of(scores, token), selection);
    for (const std::uint32_t expert : best_of(eligible, experts.per_token)) routing.choices.push_back(expert);
  }
  return routing;
}

std::uint32_t experts_reached(const ops::Routing& routing) {
  return std::ranges::count_if(routing.choices_by_expert(), [](const auto& choices) { return !choices.empty(); });
}

}  // namespace attnsim
