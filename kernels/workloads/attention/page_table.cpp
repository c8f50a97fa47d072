#include "kernels/workloads/attention/page_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/workloads/check/check.h"

namespace attnsim {

PageTable::PageTable(const NpyView& table, const std::string& path, const std::vector<std::uint32_t>& kv_len,
                     std::uint32_t page_size)
    : page_size_(page_size), pages_(kv_len.size()) {
  constexpr std::uint32_t kMostPoolPages = 1U << 24;
  const std::vector<std::size_t>& shape = table.shape();
  const std::uint32_t needed = ceil_div(std::ranges::max(kv_len), page_size);
  if (shape.size() != 2 || shape[0] != kv_len.size() || shape[1] < needed) {
    throw InputError("page_table",
                     fmt::format("page_table must be [batch, pages], here {} by at least {}, but {} has shape {}",
                                 kv_len.size(), needed, path, shape_text(shape)));
  }
  for (std::uint32_t sequence = 0; sequence < kv_len.size(); ++sequence) {
    for (std::uint32_t index = 0; index < ceil_div(kv_len[sequence], page_size); ++index) {
      const double entry = table[sequence * shape[1] + index];
      if (entry != std::floor(entry) || entry < 0 || entry >= kMostPoolPages) {
        throw InputError("page_table", fmt::format("{} has {} at [{}, {}]; a page is a whole number from 0 to {}", path,
                                                   entry, sequence, index, kMostPoolPages - 1));
      }
      const auto page = static_cast<std::uint32_t>(entry);
      pages_[sequence].push_back(page);
      pool_pages_ = std::max(pool_pages_, page + 1);
      Use& use = uses_[page];
      const std::uint32_t keys = std::min(page_size, kv_len[sequence] - index * page_size);
      if (keys > use.keys) use = {{sequence, index}, keys, use.count};
      ++use.count;
    }
  }
}

std::optional<PageTable::Place> PageTable::owner(std::uint32_t page) const {
  const auto use = uses_.find(page);
  return use == uses_.end() ? std::nullopt : std::optional(use->second.owner);
}

PageTable::Place PageTable::source(Place place) const {
  const std::vector<std::uint32_t>& pages = pages_[place.sequence];
  return place.index < pages.size() ? uses_.at(pages[place.index]).owner : place;
}

void PageTable::check_agreement(const Array& cache, const std::vector<std::uint32_t>& kv_len,
                                std::string_view what) const {
  // Rows that were computed apart may have been rounded apart.
  constexpr double kTolerance = 0.01;
  const auto rows_at = [&](Place place, std::size_t head, std::size_t rows) {
    const std::size_t first =
        (place.sequence * cache.shape[1] + head) * cache.shape[2] + std::size_t{place.index} * page_size_;
    return std::span(cache.values).subspan(first * cache.shape[3], rows * cache.shape[3]);
  };
  for (std::uint32_t sequence = 0; sequence < pages_.size(); ++sequence) {
    for (Place place = {sequence, 0}; place.index < pages_[sequence].size(); ++place.index) {
      const Place other = source(place);
      const std::uint32_t rows = std::min(page_size_, kv_len[sequence] - place.index * page_size_);
      for (std::size_t head = 0; head < cache.shape[1] && other != place; ++head) {
        const Difference difference = Difference::of(rows_at(place, head, rows), rows_at(other, head, rows));
        if (difference.error_squares <= kTolerance * kTolerance * difference.reference_squares) continue;
        throw InputError("page_table", fmt::format("sequences {} and {} share page {}, but their {} differ there",
                                                   other.sequence, sequence, pages_[sequence][place.index], what));
      }
    }
  }
}

}  // namespace attnsim
