// The device API: what a warp group of 128 threads can do, a tile at a time. docs/gpu/gpu-kernels.md is the guide.
// Whatever returns a Task must be awaited. The other calls are charged at the next one that is.
#pragma once

#include <functional>

#include "models/gpu/tile/api/task.h"
#include "models/gpu/tile/api/types.h"

namespace attnsim::gpu {

class WarpGroup {
 public:
  using ElementFunction = std::function<float(std::uint32_t row, std::uint32_t column, float value)>;
  /// The first column of a row to keep, and one past the last.
  using KeptColumns = std::function<std::pair<std::int64_t, std::int64_t>(std::uint32_t row)>;

  virtual ~WarpGroup() = default;

  virtual std::uint32_t cta() const = 0;
  /// The number of this group within its CTA.
  virtual std::uint32_t index() const = 0;
  /// False in a timing-only run. Neither control flow nor addresses may depend on it, or on values.
  virtual bool has_values() const = 0;

  // Copies into shared memory

  virtual Task cp_async(Shared to, Rows from, Rest rest = Rest::kZero, Here here = Here()) = 0;
  virtual void commit_copies() = 0;
  /// Waits until at most `pending` committed groups of copies are in flight.
  virtual Task wait_copies(std::uint32_t pending, Here here = Here()) = 0;
  /// All 128 threads arrive once their copies so far have landed.
  virtual Task arrive_after_copies(Barrier mbarrier, Here here = Here()) = 0;
  /// Fills the rest of `to` with zeros, and credits the mbarrier with all of `to`'s bytes.
  virtual Task tma(Shared to, Rows from, Barrier mbarrier, Here here = Here()) = 0;
  /// As `tma`, for rows that `ctas` CTAs of a cluster all ask for: L2 sends them once. The CTAs do not wait for each
  /// other.
  virtual Task tma_multicast(Shared to, Rows from, Barrier mbarrier, std::uint32_t ctas, Here here = Here()) = 0;

  // Barriers

  virtual Task arrive(Barrier barrier, std::uint32_t threads = kGroupThreads, Here here = Here()) = 0;
  /// One thread arrives, and the phase also awaits so many bytes from TMA.
  virtual Task arrive_expecting(Barrier mbarrier, std::uint32_t bytes, Here here = Here()) = 0;
  /// Waits for the phase of that parity to complete. On a new mbarrier, parity 1 passes at once.
  virtual Task wait(Barrier mbarrier, std::uint32_t parity, Here here = Here()) = 0;
  /// Arrives at a named barrier and waits for the others.
  virtual Task sync(Barrier named, Here here = Here()) = 0;
  virtual Task sync_threads(Here here = Here()) = 0;
  /// A dependent launch may start once every CTA has called this or finished.
  virtual Task allow_next_launch(Here here = Here()) = 0;
  virtual Task wait_for_previous_launch(Here here = Here()) = 0;

  // Tensor cores. Sums are floats. Operands are bf16, or for wgmma e4m3 if their arrays say so: that takes
  // Operand::kRowPerN, and runs twice as fast. A left operand in registers is rounded to the right one's element.

  /// Asynchronous, and a commit group of its own. `sum` has a multiple of 64 rows.
  virtual Task wgmma(Fragment& sum, Shared left, Shared right, Operand layout, Sum mode, Here here = Here()) = 0;
  virtual Task wgmma(Fragment& sum, Fragment& left, Shared right, Operand layout, Sum mode, Here here = Here()) = 0;
  /// Waits until at most `pending` wgmma calls are unfinished.
  virtual Task wait_wgmma(std::uint32_t pending, Here here = Here()) = 0;
  /// The four warps share the columns of `sum`, and read `right` with ldmatrix.
  virtual Task mma_sync(Fragment& sum, Fragment& left, Shared right, Operand layout, Sum mode, Here here = Here()) = 0;

  // Registers to and from memory. A load from global memory stalls the first use of its fragment.

  virtual Task load(Fragment& to, Rows from, Element element, Here here = Here()) = 0;
  virtual Task load(Fragment& to, Shared from, Element element, Here here = Here()) = 0;
  virtual Task store(Rows to, const Fragment& from, Element element, Here here = Here()) = 0;
  virtual Task store(Shared to, const Fragment& from, Element element, Here here = Here()) = 0;
  /// Replaces each of `entries`, a column of that row of a table of int32, by the table's value. Goes through L1.
  virtual Task look_up(Global table, std::int64_t row, std::span<std::int32_t> entries, Here here = Here()) = 0;
  /// An int32 that one group passes to another. Words and counters keep their values in a timing-only run too.
  virtual Task store_word(Shared to, std::int32_t value, Here here = Here()) = 0;
  virtual Task load_word(Shared from, std::int32_t& value, Here here = Here()) = 0;
  /// Counters start at 0. It releases what this group has done and learnt, and acquires from every
  /// earlier addition.
  virtual Task atomic_add(Global counter, std::int32_t amount, std::int32_t& before, Here here = Here()) = 0;
  /// Acquires from the additions that brought the counter to `at_least`.
  virtual Task wait_for_counter(Global counter, std::int32_t at_least, Here here = Here()) = 0;

  // Arithmetic in registers

  virtual Fragment fragment(std::uint32_t rows, std::uint32_t columns, std::uint32_t live_rows) = 0;
  virtual void fill(Fragment& tile, float value, Here here = Here()) = 0;
  /// Sets the columns outside `kept` to minus infinity.
  virtual void mask(Fragment& tile, const KeptColumns& kept, Here here = Here()) = 0;
  /// Raises each of `maxima` to the largest value of its row.
  virtual void row_max(Fragment& maxima, const Fragment& tile, Here here = Here()) = 0;
  virtual void add_row_sums(Fragment& sums, const Fragment& tile, Here here = Here()) = 0;
  /// Each value becomes 2^(scale * (value - its row's offset)).
  virtual void exp2(Fragment& tile, float scale, const Fragment& offsets, Here here = Here()) = 0;
  virtual void scale_rows(Fragment& tile, const Fragment& factors, Here here = Here()) = 0;
  virtual void round_to(Fragment& to, const Fragment& from, Element element, Here here = Here()) = 0;
  void round_to_bf16(Fragment& to, const Fragment& from, Here here = Here()) {
    round_to(to, from, Element::kBf16, here);
  }
  /// Any other function, with what it costs for each value. `input` is a fragment that it reads, if there is one.
  virtual void map(Fragment& tile, const Instructions& each, const ElementFunction& function,
                   const Fragment* input = nullptr, Here here = Here()) = 0;

  // Code written thread by thread

  virtual void issue(const Instructions& instructions) = 0;
  /// Makes later instructions wait for the earlier ones, and then for so many cycles.
  virtual void stall(double cycles) = 0;
  /// As `stall`, for a chain of so many shuffles and loads from shared memory, at the chip's latencies.
  virtual void stall_on_exchanges(std::uint32_t shuffles, std::uint32_t shared_loads) = 0;
  /// The passes that a warp's access to shared memory takes on average, from each thread's address.
  virtual double wavefronts(std::span<const std::uint32_t> addresses, std::uint32_t bytes_each) const = 0;
  /// Checks the access, and gives the bytes from the rectangle's first on (none in a timing-only run). The caller
  /// charges for the instructions.
  virtual Task read(Shared from, std::span<const std::uint8_t>& bytes, Here here = Here()) = 0;
  virtual Task write(Shared to, std::span<std::uint8_t>& bytes, Here here = Here()) = 0;
  /// Moves the rows to or from `bytes`, end to end, and waits for a read. The caller charges for the instructions.
  virtual Task read(Rows from, std::span<std::uint8_t> bytes, Here here = Here()) = 0;
  virtual Task write(Rows to, std::span<const std::uint8_t> bytes, Here here = Here()) = 0;
};

}  // namespace attnsim::gpu
