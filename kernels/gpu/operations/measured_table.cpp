#include "kernels/gpu/operations/measured_table.h"

#include <algorithm>
#include <variant>

namespace attnsim {
namespace {

/// The weights of each of a block's operations of that kind.
template <typename Work>
std::vector<WeightStorage> storages_in(const Block& block) {
  std::vector<WeightStorage> storages;
  for (const ops::Operation& operation : block.graph.operations) {
    if (const Work* work = std::get_if<Work>(&operation.work)) storages.push_back(work->storage);
  }
  return storages;
}

bool is_plain_decode(const Workload& work) {
  return work.is_uniform() && work.longest_q() == 1 && !work.v_is_k && work.kv_format == DataFormat::kBf16;
}

std::string table_like(const Block& block) {
  constexpr std::size_t kProductsInLayer = 4;
  const auto is_bf16 = [](const WeightStorage& storage) { return storage.bits == 16; };
  const auto is_fp8 = [](const WeightStorage& storage) {
    return storage.bits == 8 && storage.type == WeightType::kFloat;
  };
  const std::vector<WeightStorage> plain = storages_in<ops::Product>(block);
  const std::vector<WeightStorage> grouped = storages_in<ops::GroupedProduct>(block);
  const bool all_bf16 = std::ranges::all_of(plain, is_bf16) && std::ranges::all_of(grouped, is_bf16);
  if (!block.attention) return all_bf16 && !grouped.empty() ? "serving_experts" : "";
  if (!is_plain_decode(*block.attention)) return "";
  if (!grouped.empty()) return all_bf16 ? "h100_moe" : "";
  if (plain.size() != kProductsInLayer) return "";
  if (all_bf16) return "h100_dense";
  return std::ranges::all_of(plain, is_fp8) ? "h100_fp8" : "";
}

}  // namespace

std::string measured_table_of(const std::vector<Block>& blocks) {
  // Of several blocks the last is the head, which takes little of a step's time.
  const std::string table = table_like(blocks.front());
  const auto has_that_table = [&](const Block& block) { return table_like(block) == table; };
  return std::all_of(blocks.begin(), blocks.end() - 1, has_that_table) ? table : "";
}

}  // namespace attnsim
