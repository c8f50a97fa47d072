// An attention operand, [batch, heads, length, width]: seeded random values, or a user's array.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/files/npy.h"
#include "kernels/workloads/attention/check/probes.h"
#include "kernels/workloads/attention/page_table.h"
#include "models/common/numbers/tile.h"

namespace attnsim {

class Tensor {
 public:
  Tensor() = default;
  /// Without `array`, every value is random.
  Tensor(std::uint64_t stream, std::uint32_t width, std::shared_ptr<const Array> array = nullptr);

  /// Random values with the patterns that `probes` has for that role.
  Tensor with_probes(std::shared_ptr<const Probes> probes, TensorRole role) const;
  /// The same values, cut to the first `width` of each row.
  Tensor narrowed(std::uint32_t width) const;
  /// The same, but the last `counts[b]` of the `lengths[b]` rows of each sequence b come from `rows`, which is
  /// [tokens, heads x width] with a sequence's tokens together.
  Tensor with_last_rows(std::shared_ptr<const Array> rows, const std::vector<std::uint32_t>& lengths,
                        const std::vector<std::uint32_t>& counts) const;
  /// Gives a row of a head, or null for a random one. It must be thread-safe.
  using RowSource = std::function<const float*(std::uint32_t batch, std::uint32_t head, std::uint64_t position)>;
  /// The same, but `source` is asked for each of the first `length` rows when that is read.
  Tensor with_first_rows(std::uint32_t length, RowSource source) const;
  /// The same, but all that share a page have the rows of its owner there.
  Tensor with_shared_pages(std::shared_ptr<const PageTable> table) const;
  std::uint32_t width() const { return width_; }

  /// Values from `first_column` on. Past the width they are zero. Rows past an array's end are random, like the stale
  /// part of a real cache, so that a kernel that fails to mask them is wrong.
  void read(std::uint32_t batch, std::uint32_t head, std::uint64_t position, std::uint32_t first_column,
            std::span<float> values) const;
  /// Whole rows from `first_position` on, as many as `values` holds.
  void read_rows(std::uint32_t batch, std::uint32_t head, std::uint64_t first_position, std::span<float> values) const;
  void read_tile(std::uint32_t batch, std::uint32_t head, std::uint64_t first_position, std::uint32_t column_tile,
                 Tile& tile) const;

  /// That tile as a host would store it.
  void store_tile(std::uint32_t batch, std::uint32_t head, std::uint64_t first_position, std::uint32_t column_tile,
                  DataFormat format, std::uint8_t* bytes) const;
  /// Whether all of these rows are the sequence's own random ones, and so exact in bf16.
  bool is_random(std::uint32_t batch, std::uint64_t first_position, std::uint64_t rows) const;

 private:
  struct LastRows {
    struct OfSequence {
      std::uint32_t position;  ///< Of its first token.
      std::uint32_t count;
      std::size_t token;  ///< That token's row in `values`.
    };
    std::shared_ptr<const Array> values;
    std::vector<OfSequence> sequences;
    std::size_t token_values = 0;
    std::uint32_t head_values = 0;
  };

  /// Null unless that row is one of the last rows.
  const float* last_row(std::uint32_t batch, std::uint32_t head, std::uint64_t position) const;
  /// The sequence and the position whose row this one is.
  std::pair<std::uint32_t, std::uint64_t> source_of(std::uint32_t batch, std::uint64_t position) const;
  std::uint64_t stream_of(std::uint32_t batch, std::uint32_t head) const {
    return stream_ + (std::uint64_t{batch} << 32 | head);
  }
  /// Fills `rows` with `columns` values from each position. All the rows must be random.
  void fill_random(std::uint32_t batch, std::uint32_t head, std::uint64_t first_position, std::uint32_t first_column,
                   std::size_t columns, std::span<float> rows) const;

  std::uint64_t stream_ = 0;
  std::uint32_t width_ = 0;
  std::uint32_t stride_ = 0;
  std::shared_ptr<const Array> array_;
  std::uint32_t first_length_ = 0;
  RowSource first_rows_;
  std::shared_ptr<const LastRows> last_rows_;
  std::shared_ptr<const PageTable> shared_pages_;
  std::shared_ptr<const Probes> probes_;
  TensorRole role_ = TensorRole::kQuery;
};

}  // namespace attnsim
