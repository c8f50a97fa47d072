#include "kernels/tensix/common/attention/kv_cache.h"

#include <fmt/core.h>

#include <numeric>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/tensix/common/contents.h"

namespace attnsim {

KvCache::KvCache(const Workload& work, const tensix::ChipSpec& chip, std::uint32_t block_tiles, bool in_runs)
    : batch_(work.batch), kv_heads_(work.kv_heads), format_(work.kv_format), paged_(work.page_size != 0) {
  const auto padded_tiles = [&](std::uint32_t keys) { return round_up(ceil_div(keys, kTileSide), block_tiles); };
  page_tiles_ = work.page_size != 0 ? work.page_size / kTileSide : padded_tiles(work.longest_kv());
  if (in_runs) run_tiles_ = paged_ ? page_tiles_ : block_tiles;
  const auto pages_of = [&](std::uint32_t keys) { return ceil_div(padded_tiles(keys), page_tiles_); };
  most_pages_ = pages_of(work.longest_kv());

  std::uint64_t pages = 0;
  for (const std::uint32_t keys : work.kv_len) pages += pages_of(keys);
  if (work.page_table) pages = work.page_table->pool_pages() + 1;
  const double bytes = static_cast<double>(pages) * page_tiles_ * kv_heads_ * ceil_div(work.head_dim, kTileSide) *
                       TileFormat{format_}.bytes();
  if (bytes > static_cast<double>(chip.dram.bank_bytes) * chip.dram.banks) {
    throw InputError(fmt::format("the keys do not fit in DRAM: they take {:.0f} MiB of {}", bytes / (1 << 20),
                                 chip.dram.bank_bytes * chip.dram.banks >> 20));
  }

  if (work.page_table) {
    follow_table(*work.page_table);
    return;
  }
  std::vector<std::uint32_t> places = shuffled_pages(pages, work.seed);
  if (!paged_) std::iota(places.begin(), places.end(), 0);
  owners_->resize(pages);
  auto place = places.begin();
  for (std::uint32_t sequence = 0; sequence < batch_; ++sequence) {
    pages_.emplace_back(place, place + pages_of(work.kv_len[sequence]));
    for (std::uint32_t index = 0; index < pages_.back().size(); ++index) (*owners_)[*place++] = {sequence, index};
  }
}

/// One more page after the pool pads every sequence to whole blocks.
void KvCache::follow_table(const PageTable& table) {
  // So far along a sequence that it holds stale values.
  constexpr PageTable::Place kUnused = {0, 1U << 27};
  for (std::uint32_t page = 0; page <= table.pool_pages(); ++page)
    owners_->push_back(table.owner(page).value_or(kUnused));
  for (std::uint32_t sequence = 0; sequence < batch_; ++sequence)
    pages_.emplace_back(table.pages_of(sequence)).resize(most_pages_, table.pool_pages());
}

std::uint64_t KvCache::tile_row_of(std::uint32_t sequence, std::uint32_t kv_head, std::uint32_t position) const {
  const std::uint64_t page = pages_[sequence][position / kTileSide / page_tiles_];
  return (page * kv_heads_ + kv_head) * page_tiles_ + position / kTileSide % page_tiles_;
}

std::uint32_t KvCache::head_key(std::uint32_t sequence, std::uint32_t kv_head) const {
  return paged_ ? kv_head : (sequence * kv_heads_ + kv_head) * page_tiles_;
}

tensix::Buffer KvCache::buffer(std::string name, const Tensor& tensor) const {
  const std::uint32_t width = ceil_div(tensor.width(), kTileSide);
  const std::uint64_t tiles_together = run_tiles_ == 0 ? 1 : std::uint64_t{run_tiles_} * width;
  const std::uint64_t page_bytes = tiles_together * TileFormat{format_}.bytes();
  if (page_bytes > INT32_MAX)
    throw InputError("kv_read", "kv_read=block keeps a page in one bank, and this page_size is too large");
  const auto fill = [owners = owners_, page_tiles = page_tiles_, kv_heads = kv_heads_, format = format_, tensor, width](
                        std::uint64_t index, std::uint8_t* bytes) {
    const std::uint64_t row = index / width;
    const std::uint64_t head_page = row / page_tiles;
    const PageTable::Place owner = (*owners)[head_page / kv_heads];
    const std::uint64_t position = std::uint64_t{owner.index} * page_tiles + row % page_tiles;
    tensor.store_tile(owner.sequence, head_page % kv_heads, position * kTileSide, index % width, format, bytes);
  };
  return {.name = std::move(name),
          .pages = owners_->size() * kv_heads_ * page_tiles_ * width / tiles_together,
          .page_bytes = static_cast<std::uint32_t>(page_bytes),
          .content = paged_content(TileFormat{format_}.bytes(), fill),
          .read_only = true};
}

tensix::Buffer KvCache::page_tables() const {
  const std::uint32_t entries = round_up(most_pages_, 16U);
  std::vector<std::uint32_t> tables(std::size_t{batch_} * entries);
  for (std::size_t sequence = 0; sequence < batch_; ++sequence)
    std::ranges::copy(pages_[sequence], &tables[sequence * entries]);
  return {.name = "page_tables",
          .pages = batch_,
          .page_bytes = entries * 4,
          .content = word_content(tables),
          .read_only = true};
}

}  // namespace attnsim
