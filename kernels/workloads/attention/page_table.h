// A user's table of where a paged cache keeps each sequence's pages. Sequences may share pages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/files/npy.h"

namespace attnsim {

class PageTable {
 public:
  /// A page of a sequence, counted from its start.
  struct Place {
    std::uint32_t sequence;
    std::uint32_t index;

    bool operator==(const Place&) const = default;
  };

  /// `table` is [batch, pages]. Entries past the end of a sequence are ignored. Throws InputError.
  PageTable(const NpyView& table, const std::string& path, const std::vector<std::uint32_t>& kv_len,
            std::uint32_t page_size);

  std::uint32_t page_size() const { return page_size_; }
  /// Just those that hold the sequence's keys.
  const std::vector<std::uint32_t>& pages_of(std::uint32_t sequence) const { return pages_[sequence]; }
  /// One more than the highest page.
  std::uint32_t pool_pages() const { return pool_pages_; }
  /// Different pages that hold keys.
  std::size_t used_pages() const { return uses_.size(); }
  /// The place whose keys a page holds: of those that share it, the first that fills most of it. Nothing if it is
  /// unused.
  std::optional<Place> owner(std::uint32_t page) const;
  /// The owner of the page at `place`; `place` itself past the end of its sequence.
  Place source(Place place) const;
  bool is_shared(std::uint32_t page) const { return uses_.at(page).count > 1; }
  /// Throws InputError unless all that share a page have the same rows there. `cache` is [batch, heads, length, width].
  void check_agreement(const Array& cache, const std::vector<std::uint32_t>& kv_len, std::string_view what) const;

 private:
  struct Use {
    Place owner{};
    std::uint32_t keys = 0;  ///< The owner's, in this page.
    std::uint32_t count = 0;
  };

  std::uint32_t page_size_;
  std::uint32_t pool_pages_ = 0;
  std::vector<std::vector<std::uint32_t>> pages_;
  std::unordered_map<std::uint32_t, Use> uses_;
};

}  // namespace attnsim
