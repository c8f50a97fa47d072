#include "kernels/gpu/common/attention_buffers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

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

/// Where a cache's pages lie in their pool. Logical pages count `pages_each` for every sequence.
struct PagePool {
  static constexpr std::uint32_t kUnused = UINT32_MAX;

  std::uint32_t pages_each = 0;
  std::vector<std::int32_t> table;    ///< For each logical page.
  std::vector<std::uint32_t> owners;  ///< For each page of the pool, the logical page whose tokens it holds.
};

PagePool pool_of(const Workload& work, const gpu::Attention& shape) {
  PagePool pool = {ceil_div(work.longest_kv(), shape.page_size)};
  const std::uint64_t logical_pages = std::uint64_t{pool.pages_each} * work.batch;
  const std::uint64_t pages = work.page_table ? work.page_table->pool_pages() : logical_pages;
  if (const std::uint64_t most = std::max(pages, logical_pages); most > kMostPages)
    throw InputError(fmt::format("the cache has {} pages, above the limit of {}", most, kMostPages));
  pool.table.resize(logical_pages);
  pool.owners.assign(pages, PagePool::kUnused);
  if (work.page_table) {
    for (std::size_t sequence = 0; sequence < work.batch; ++sequence)
      std::ranges::copy(work.page_table->pages_of(sequence), &pool.table[sequence * pool.pages_each]);
    for (const std::int32_t page : pool.table) {
      if (const auto owner = work.page_table->owner(page))
        pool.owners[page] = owner->sequence * pool.pages_each + owner->index;
    }
    return pool;
  }
  std::ranges::copy(shuffled_pages(pages, work.seed), pool.table.begin());
  if (!shape.paged) std::ranges::sort(pool.table);
  for (std::uint32_t logical = 0; logical < pages; ++logical) pool.owners[pool.table[logical]] = logical;
  return pool;
}

RowSource cache_rows(const Tensor& tensor, const gpu::Attention& shape, std::shared_ptr<const PagePool> pages,
                     std::uint32_t padding, StaleSlots stale) {
  return [tensor, shape, pool = std::move(pages), padding, stale](std::uint64_t row, std::uint32_t column,
                                                                  std::span<float> values) {
    const std::uint64_t slot = row / shape.kv_heads;
    const std::uint32_t owner = pool->owners[slot / shape.page_size];
    const std::uint32_t logical = owner == PagePool::kUnused ? 0 : owner;
    const std::uint32_t sequence = logical / pool->pages_each;
    const std::uint64_t position = std::uint64_t{logical % pool->pages_each} * shape.page_size + slot % shape.page_size;
    const bool is_stale =
        owner == PagePool::kUnused || position < padding || position + stale.trailing >= shape.kv_len[sequence];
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
  return fitted_to_gpu(Workload::from(context.settings, context.inputs, defaults));
}

Workload fitted_to_gpu(Workload work) {
  if (is_block_format(work.kv_format))
    throw InputError("kv_format", "on a GPU kv_format is bf16 or fp8; the others are Tensix formats");
  work.q_format = work.kv_format;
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
          .page_size = work.page_size != 0 ? work.page_size : work.longest_kv(),
          .score_scale = work.scale(),
          .soft_cap = work.soft_cap,
          .has_sinks = !work.sinks.empty(),
          .chunk = work.chunk,
          .v_is_k = work.v_is_k,
          .element = work.kv_format == DataFormat::kFp8 ? Element::kE4m3 : Element::kBf16};
}

void place_caches(gpu::Program& program, const Workload& work, StaleSlots stale, gpu::Attention& attention) {
  const auto pool = std::make_shared<const PagePool>(pool_of(work, attention));
  const std::uint64_t rows = std::uint64_t{attention.page_size} * pool->owners.size() * work.kv_heads;
  // What is padding to one sequence may be keys to another that shares the page.
  const std::uint32_t padding = work.page_table ? 0 : work.left_pad;
  const auto place = [&](const std::string& name, const Tensor& tensor) {
    return program.add(matrix_buffer(name, rows, tensor.width(), attention.element,
                                     cache_rows(tensor, attention, pool, padding, stale)));
  };
  attention.key = place("k", work.key);
  attention.value = work.v_is_k ? attention.key : place("v", work.value);
  attention.page_table = program.add(table_buffer("page_table", pool->table, pool->pages_each));
  if (!attention.has_sinks) return;
  const auto sinks = [all = work.sinks](std::uint64_t /*row*/, std::uint32_t head, std::span<float> values) {
    std::copy_n(&all[head], values.size(), values.begin());
  };
  attention.sinks = program.add(matrix_buffer("sinks", 1, work.heads, Element::kFloat, sinks));
}

gpu::Attention place_attention(gpu::Program& program, const Workload& work, StaleSlots stale) {
  gpu::Attention attention = attention_shape(work);
  const std::uint64_t rows = attention.query_rows();
  const auto queries = [tensor = work.query, heads = work.heads, tokens = attention.longest_q](
                           std::uint64_t row, std::uint32_t column, std::span<float> values) {
    tensor.read(row / heads / tokens, row % heads, row / heads % tokens, column, values);
  };
  attention.query = program.add(matrix_buffer("q", rows, work.head_dim, attention.element, queries));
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
