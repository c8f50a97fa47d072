// Patterns in the default inputs that make one wrong key show at any length. docs/check.md explains them.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace attnsim {

enum class TensorRole : std::uint8_t { kQuery, kKey, kValue };

/// Some adjacent columns of V, and so of the output.
struct Columns {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// Among normal values, one key in thousands moves the output by less than rounding does. So keys come in runs of four
/// that a probing query scores alike, and the first columns of V are a tally: +1 and -1, which cancel within each run.
/// Equal scores round equally, so in those columns a key that is lost, doubled or let in stands alone.
class Probes {
 public:
  struct Options {
    bool is_key_only = false;  ///< The kernel makes its own queries, so every query must score a run alike.
  };
  /// These are as in Workload.
  struct Shape {
    std::uint32_t head_dim;
    std::uint32_t v_head_dim;
    float scale;
    float soft_cap;
    bool v_is_k;  ///< K then carries the tally.
  };
  /// The first key that any query of a sequence sees, and one past the last.
  using KeyRange = std::pair<std::uint32_t, std::uint32_t>;

  /// Narrower heads have no room for the patterns.
  static constexpr std::uint32_t kLeastHeadDim = 4;
  static constexpr std::uint32_t kMostHeadDim = 16384;

  Probes(const Shape& shape, std::vector<KeyRange> seen, Options options);

  /// One head of one of the three tensors.
  struct Head {
    TensorRole role;
    std::uint64_t stream;  ///< Seeds its values.
    std::uint32_t sequence;
    std::uint32_t index;
  };
  /// Fills `rows` with `columns` values, from `first_column` on, of each position from `first_position` on.
  void fill(const Head& head, std::uint64_t first_position, std::uint32_t first_column, std::size_t columns,
            std::span<float> rows) const;

  /// Whether the tally cancels in this query's output.
  bool cancels(std::uint32_t sequence, std::uint32_t head, std::uint32_t query) const;
  /// One column is 1 for the first key alone, and one for the last.
  static Columns end_columns() { return {0, 2}; }
  /// These cancel within keys 2i and 2i + 1, which no tile parts. They show a single key.
  Columns pair_columns() const { return {2, tally_width_ / 2 - 1}; }
  /// These cancel within a run, which straddles a multiple of 4. They show a whole tile, block or page.
  Columns run_columns() const { return {tally_width_ / 2 + 1, tally_width_ / 2 - 1}; }

 private:
  class RowPart;

  bool is_seen(std::uint32_t sequence, std::uint64_t position) const;
  bool has_tally(std::uint32_t sequence) const;
  void shape_query(const Head& head, std::uint64_t position, const RowPart& row) const;
  void shift_scores(float amount, const RowPart& query) const;
  void mark_key(const Head& head, std::uint64_t position, const RowPart& row) const;
  void write_tally(const Head& head, std::uint64_t position, const RowPart& row) const;

  Shape shape_;
  float query_factor_;  ///< The power of two that brings the deviation of the scores nearest to 1.
  std::uint32_t tally_width_;
  std::vector<KeyRange> seen_;
  Options options_;
};

}  // namespace attnsim
