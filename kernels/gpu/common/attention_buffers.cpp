#include "kernels/gpu/common/attention_buffers.h"

#include <fmt/core.h>

#include <cmath>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/gpu/common/buffers.h"
#include "kernels/workloads/attention/reference.h"

namespace attnsim {
namespace {

using gpu::Element;

constexpr std::uint64_t kMostPages = 1U << 26;
/// Tensors have random values this far out, unrelated to any token's.
constexpr std::uint64_t kStalePositions = std::uint64_t{1} << 32;

/// Which sequence and page of it each page of the pool is.
using Owners = std::shared_ptr<const std::vector<std::uint32_t>>;

RowSource cache_rows(const Tensor& tensor, const gpu::Attention& shape, std::uint32_t pages_each, Owners owners,
                     StaleSlots stale) {
  return [tensor, shape, pages_each, owners = std::move(owners), stale](std::uint64_t row, std::uint32_t column,
                                                                        std::span<float> values) {
    const std::uint64_t slot = row / shape.kv_heads;
    const std::uint32_t logical = (*owners)[slot / shape.page_size];
    const std::uint32_t sequence = logical / pages_each;
    const std::uint64_t position = std::uint64_t{logical % pages_each} * shape.page_size + slot % shape.page_size;
    const bool is_stale = position < shape.left_pad || position + stale.trailing >= shape.kv_len[sequence];
    if (is_stale && stale.nan) {
      std::ranges::fill(values, NAN);
    } else {
      tensor.read(sequence, row % shape.kv_heads, is_stale ? kStalePositions + position : position, column, values);
    }
  };
}

}  // namespace

std::vector<Key> gpu_attention_keys() {
  using namespace keys;
  return joined({attention_keys(),
                 {option("stale", one_of({"random", "nan"}), "random", "What unused slots of the cache hold")}});
}

Workload gpu_workload(const GpuPlanContext& context, const WorkloadDefaults& defaults) {
  Workload work = Workload::from(context.settings, context.inputs, defaults);
  if (is_block_format(work.kv_format)) throw InputError("on a GPU kv_format is bf16; the others are Tensix formats");
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence) {
    if (work.left_pad + (work.causal ? work.q_len[sequence] : 1) > work.kv_len[sequence]) {
      throw InputError("left_pad",
                       fmt::format("left_pad ({}) leaves a query of sequence {} no key; kv_len ({}) counts the padding",
                                   work.left_pad, sequence, work.kv_len[sequence]));
    }
  }
  return work;
}

StaleSlots StaleSlots::from(Settings& settings) { return {settings.choice("stale") == "nan"}; }

gpu::Attention attention_shape(const Workload& work) {
  return {.batch = work.batch,
          .heads = work.heads,
          .kv_heads = work.kv_heads,
          .head_dim = work.head_dim,
          .v_head_dim = work.v_head_dim,
          .q_len = work.q_len,
          .kv_len = work.kv_len,
          .longest_q = work.longest_q(),
          .causal = work.causal,
          .window = work.window,
          .left_pad = work.left_pad,
          .paged = work.page_size != 0,
          .page_size = work.page_size != 0 ? work.page_size : work.longest_kv()};
}

void place_caches(gpu::Program& program, const Workload& work, StaleSlots stale, gpu::Attention& attention) {
  const std::uint32_t pages_each = ceil_div(work.longest_kv(), attention.page_size);
  const std::uint64_t pages = std::uint64_t{pages_each} * work.batch;
  if (pages > kMostPages)
    throw InputError(fmt::format("the cache has {} pages, above the limit of {}", pages, kMostPages));
  std::vector<std::uint32_t> table = shuffled_pages(pages, work.seed);
  if (!attention.paged) std::ranges::sort(table);
  auto owners = std::make_shared<std::vector<std::uint32_t>>(pages);
  for (std::uint32_t logical = 0; logical < pages; ++logical) (*owners)[table[logical]] = logical;

  const std::uint64_t rows = pages * attention.page_size * work.kv_heads;
  attention.key = program.add(matrix_buffer("k", rows, work.head_dim, Element::kBf16,
                                            cache_rows(work.key, attention, pages_each, owners, stale)));
  attention.value = program.add(matrix_buffer("v", rows, work.v_head_dim, Element::kBf16,
                                              cache_rows(work.value, attention, pages_each, owners, stale)));
  attention.page_table = program.add(table_buffer("page_table", {table.begin(), table.end()}, pages_each));
}

gpu::Attention place_attention(gpu::Program& program, const Workload& work, StaleSlots stale) {
  gpu::Attention attention = attention_shape(work);
  const std::uint64_t rows = attention.query_row(work.batch, 0, 0);
  const auto queries = [tensor = work.query, heads = work.heads, tokens = attention.longest_q](
                           std::uint64_t row, std::uint32_t column, std::span<float> values) {
    tensor.read(row / heads / tokens, row % heads, row / heads % tokens, column, values);
  };
  attention.query = program.add(matrix_buffer("q", rows, work.head_dim, Element::kBf16, queries));
  attention.output =
      program.add({.name = "out", .bytes = rows * work.v_head_dim * bytes_of(Element::kBf16), .written_once = true});
  place_caches(program, work, stale, attention);
  return attention;
}

OutputPlace output_place(const gpu::Attention& attention) {
  return [&attention](std::uint32_t sequence, std::uint32_t head, std::uint32_t token) {
    return attention.output +
           attention.query_row(sequence, token, head) * attention.v_head_dim * bytes_of(Element::kBf16);
  };
}

Array read_attention(gpu::World& world, const Workload& work, const OutputPlace& place, bool report) {
  Array result = empty_output(work);
  for (std::uint32_t unit = 0; unit < work.batch * work.heads; ++unit) {
    for (std::uint32_t token = 0; token < work.q_len[unit / work.heads]; ++token) {
      read_back(world, place(unit / work.heads, unit % work.heads, token), Element::kBf16,
                std::span(result.values).subspan((unit * result.shape[2] + token) * work.v_head_dim, work.v_head_dim),
                report);
    }
  }
  return result;
}

}  // namespace attnsim
