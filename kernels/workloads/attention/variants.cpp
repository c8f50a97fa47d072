#include "kernels/workloads/attention/variants.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/normal.h"
#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

bool flag_or(Settings& settings, std::string_view key, bool otherwise) {
  return settings.has(key) ? settings.flag(key) : otherwise;
}

/// The range keeps scores, and their quotient by the cap, well inside a float's.
float factor_or(Settings& settings, std::string_view key, float otherwise, bool takes_zero) {
  constexpr double kLargest = 1e6;
  if (!settings.has(key)) return otherwise;
  const double value = settings.number(key);
  if ((value != 0 || !takes_zero) && (value < 1 / kLargest || value > kLargest)) {
    throw InputError(key, fmt::format("{} must be {}from {:g} to {:g}, not {:g}", key, takes_zero ? "0, or " : "",
                                      1 / kLargest, kLargest, value));
  }
  return static_cast<float>(value);
}

void read_chunk(Workload& work, Settings& settings, const ModelAttention& model) {
  work.chunk = settings.integer_or("chunk", model.chunk);
  if (work.chunk >= work.longest_kv()) work.chunk = 0;
  if (work.chunk != 0 && (work.window != 0 || !work.causal)) {
    throw InputError(
        "chunk",
        fmt::format("attention in chunks (of {}) is causal and has no window; chunk=0 turns it off", work.chunk));
  }
}

void read_scale(Workload& work, Settings& settings, const ModelAttention& model) {
  constexpr float kSame = 1e-6F;
  const float usual = work.scale();
  const float scale =
      factor_or(settings, "score_scale", work.head_dim == model.head_dim ? model.score_scale : 0, false);
  work.score_scale = std::abs(scale / usual - 1) < kSame ? 0 : scale;
}

/// Near the logarithm of the number of keys, so that a sink takes a good part of the weight at any length.
std::vector<float> seeded_sinks(const Workload& work) {
  std::uint32_t keys = 1;
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence) {
    const auto [first, end] = work.visible_keys(sequence, work.q_len[sequence] - 1);
    keys = std::max(keys, end - std::min(first, end));
  }
  std::vector<float> sinks(work.heads);
  fill_normal(mix(mix(~work.seed)), 0, sinks);
  for (float& sink : sinks) sink = from_bf16(bf16_nearest_even(std::log(static_cast<float>(keys)) + sink / 2));
  return sinks;
}

void check_latent_values(const Workload& work, bool has_value_file) {
  if (has_value_file) throw InputError("v_is_k", "with v_is_k the values come from the keys; give no value file");
  // The block formats share an exponent among 16 columns, so V must end where such a run does.
  const bool splits_run = is_block_format(work.kv_format) && work.v_head_dim % kFaceSide != 0;
  if (work.v_head_dim > work.head_dim || (splits_run && work.v_head_dim != work.head_dim)) {
    throw InputError(
        "v_is_k",
        fmt::format(
            "v_is_k needs a v_head_dim of at most head_dim ({}), and in a block format a multiple of 16, not {}",
            work.head_dim, work.v_head_dim));
  }
}

}  // namespace

void read_variants(Workload& work, Settings& settings, Inputs& inputs, const ModelAttention& model,
                   bool has_value_file) {
  read_chunk(work, settings, model);
  read_scale(work, settings, model);
  work.soft_cap = factor_or(settings, "soft_cap", model.soft_cap, true);
  if (flag_or(settings, "sinks", model.has_sinks)) work.sinks = seeded_sinks(work);
  work.v_is_k = flag_or(settings, "v_is_k", model.v_is_k && work.head_dim == model.head_dim && !has_value_file);
  if (work.v_is_k) check_latent_values(work, has_value_file);
  if (!settings.has("page_table")) return;
  if (work.page_size == 0) throw InputError("page_table", "page_table needs a page_size");
  const std::string path = settings.text("page_table");
  work.page_table =
      std::make_shared<const PageTable>(NpyView(inputs.file(path), path), path, work.kv_len, work.page_size);
}

}  // namespace attnsim
