#include "kernels/gpu/gemm/weight_format.h"

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "models/gpu/sm/copy_limits.h"

namespace attnsim::gemm {

WeightFormat WeightFormat::of(const WeightStorage& storage, Settings& settings) {
  WeightFormat format = {.bits = storage.bits, .type = storage.type};
  if (!format.converted()) return format;
  format.prepacked = storage.prepacked;
  format.layout.cooperative = settings.flag("cooperative");
  format.layout.interleaved =
      settings.has("interleave") ? settings.flag("interleave") : storage.prepacked && storage.bits == 4;
  if (format.layout.interleaved && !format.prepacked) throw InputError("only prepacked weights can be interleaved");
  format.wide_rows = settings.choice("tma_rows") == "wide";
  if (!storage.prepacked) settings.disregard("tma_rows");
  if (format.is_mxfp4()) {
    format.group_size = kMxGroup;
    return format;
  }
  format.group_size = settings.integer_or("group_size", storage.group_size);
  format.zero_points = settings.has("zero_points") ? settings.flag("zero_points") : storage.zero_points;
  if (format.group_size % kTileK != 0 && format.group_size != kTileK / 2) {
    throw NotModelled(fmt::format("integer weights in groups of {}; give a group_size of {}, a multiple of {}, or 0",
                                  format.group_size, kTileK / 2, kTileK));
  }
  return format;
}

std::uint32_t WeightFormat::padded_k(std::uint32_t k) const {
  return converted() ? round_up(k, kTileK) : input_columns(k);
}

std::uint32_t WeightFormat::padded_n(std::uint32_t n) const { return converted() ? round_up(n, kBlockN) : n; }

std::uint32_t WeightFormat::input_columns(std::uint32_t k) const {
  return round_up(k, gpu::kWidestCopyBytes / gpu::bytes_of(input()));
}

double WeightFormat::bytes_per_weight() const {
  return bits / 8.0 + (group_size == 0 ? 0 : (zero_points ? 2.0 : 1.0) * scale_bytes() / group_size);
}

std::uint32_t WeightFormat::scale_bytes() const {
  if (is_fp8()) return sizeof(float);
  return is_mxfp4() ? 1 : 2;
}

std::string WeightFormat::describe() const {
  if (is_fp8()) return "plain e4m3 weights, with one scale";
  if (!converted()) return "plain bf16 weights";
  return fmt::format("{} {} weights{}, {}{}{}", prepacked ? "prepacked" : "plain",
                     is_mxfp4() ? "mxfp4" : fmt::format("{}-bit", bits), layout.interleaved ? ", interleaved" : "",
                     group_size == 0 ? "a scale for each column" : fmt::format("groups of {}", group_size),
                     zero_points ? " with zero points" : "",
                     prepacked ? fmt::format(", {} TMA rows", wide_rows ? "wide" : "narrow") : "");
}

std::vector<Key> format_keys() {
  using namespace keys;
  return {
      storage("weight_bits", one_of({"16", "8", "4"}), "16", "16 for bf16, or 8 or 4 of weight_type"),
      storage("weight_layout", one_of({"plain", "prepacked"}), "prepacked",
              "For integers and mxfp4: blocks of 128 x 64 in which a thread's weights are one run, or plain rows of k"),
      storage("group_size", integer(0, 1 << 20), "",
              "For integers, the values of k that share a scale: 32, a multiple of 64, or 0 for all. By default the "
              "model's, or 128"),
      storage("zero_points", flag(), "",
              "Each group of integers has a zero point, as in AWQ; otherwise the middle code is zero, as in GPTQ. By "
              "default the model's, or false"),
      tuning("interleave", flag(), "",
             "Prepacked values lie so that a pair converts without a permute; true for 4 bits"),
      tuning("cooperative", flag(), "true", "Two warp groups share a block of weights, and not one"),
      tuning("tma_rows", one_of({"narrow", "wide"}), "wide",
             "How TMA sees a prepacked block: as 256 narrow rows or 32 wide ones")};
}

}  // namespace attnsim::gemm
