#include "sim/result/model_result.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text/text.h"

namespace attnsim {
namespace {

/// Only a run that reached its end says how long its layers take.
bool has_ended(const Result& result) { return result.status == Status::kOk || result.status == Status::kMismatch; }

double time_of_kind(const Result& result, std::string_view kind) {
  double us = 0;
  for (const Stage& stage : result.stages) {
    if (stage.name.starts_with(Step::prefix_of(kind))) us += static_cast<double>(stage.cycles) / result.clock_mhz;
  }
  return us;
}

double time_of_step(const Result& result, const Step& step) {
  double us = time_of_kind(result, Step::kHead);
  for (const Step::Layers& layers : step.layers) us += layers.count * time_of_kind(result, layers.kind);
  return us;
}

std::optional<double> rate_of_layer(const Result& result, const Throughput& throughput) {
  if (!has_ended(result) || throughput.layers == 0) return std::nullopt;
  return 1e6 * throughput.tokens / (result.time_us() * throughput.layers);
}

std::string rate_text(double rate, std::uint32_t tokens) {
  const std::string each = tokens > 1 ? fmt::format(" ({:.1f} steps of {} tokens)", rate / tokens, tokens) : "";
  return fmt::format("{:.1f} tokens per second{}", rate, each);
}

std::string layer_rate_text(const Result& result, const Throughput& throughput) {
  const std::optional<double> rate = rate_of_layer(result, throughput);
  if (!rate) return fmt::format("tokens per second: unknown, since {}\n", throughput.why_unknown);
  return fmt::format("{} through {} like this one\nthat leaves out: {}\n", rate_text(*rate, throughput.tokens),
                     counted(throughput.layers, "layer"), fmt::join(throughput.left_out, "; "));
}

std::string step_rate_text(const Result& result, const Step& step) {
  std::string parts;
  for (const Step::Layers& layers : step.layers)
    parts += fmt::format("{} {} x {:.2f} + ", layers.count, layers.kind, time_of_kind(result, layers.kind));
  const double us = time_of_step(result, step);
  return fmt::format("a step takes {:.2f} us: {}head {:.2f}\n{}\nthat leaves out: the embedding; sampling; the host\n",
                     us, parts, time_of_kind(result, Step::kHead), rate_text(1e6 * step.tokens / us, step.tokens));
}

std::string count_text(std::uint64_t count) {
  const double millions = static_cast<double>(count) / 1e6;
  return millions < 1000 ? fmt::format("{:.1f} M", millions) : fmt::format("{:.1f} B", millions / 1000);
}

template <typename Value>
Json value_or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json step_json(const Result& result, const Step& step) {
  const auto if_ended = [&](double value) { return has_ended(result) ? Json(value) : Json(); };
  Json layers = Json::array();
  for (const Step::Layers& some : step.layers)
    layers.push_back(
        {{"kind", some.kind}, {"count", some.count}, {"time_us", if_ended(time_of_kind(result, some.kind))}});
  const double us = time_of_step(result, step);
  return {{"tokens_per_second", if_ended(us == 0 ? 0 : 1e6 * step.tokens / us)},
          {"time_us", if_ended(us)},
          {"layers", layers},
          {"head_us", if_ended(time_of_kind(result, Step::kHead))}};
}

}  // namespace

std::string model_text(const Result& result) {
  const Outline& outline = result.outline;
  std::string text;
  if (outline.model && outline.model->parameters) {
    const std::uint64_t all = *outline.model->parameters;
    const std::uint64_t active = outline.model->active_parameters.value_or(all);
    text += fmt::format("the model has {} parameters{}\n", count_text(all),
                        active == all ? "" : fmt::format(", of which a token uses {}", count_text(active)));
  }
  if (outline.memory) text += fmt::format("it takes {}\n", outline.memory->text());
  if (outline.throughput) text += layer_rate_text(result, *outline.throughput);
  if (outline.step) text += step_rate_text(result, *outline.step);
  return text.empty() ? "" : "\n" + text;
}

void add_model(Json& json, const Result& result) {
  const Outline& outline = result.outline;
  if (outline.model) {
    json["model"] = {{"type", outline.model->type},
                     {"parameters", value_or_null(outline.model->parameters)},
                     {"active_parameters", value_or_null(outline.model->active_parameters)}};
  }
  if (outline.memory) {
    json["memory"] = {{"weight_bytes", outline.memory->weight_bytes},
                      {"cache_bytes", outline.memory->cache_bytes},
                      {"cache_waste_bytes", outline.memory->cache_waste_bytes},
                      {"capacity_bytes", outline.memory->capacity_bytes},
                      {"fits", outline.memory->fits()}};
  }
  if (outline.throughput) {
    json["layer"] = {{"tokens_per_second", value_or_null(rate_of_layer(result, *outline.throughput))},
                     {"layers", outline.throughput->layers},
                     {"left_out", outline.throughput->left_out},
                     {"unmodelled", outline.throughput->unmodelled}};
  }
  if (outline.step) json["step"] = step_json(result, *outline.step);
}

}  // namespace attnsim
