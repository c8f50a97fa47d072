// A processor's side of the circular buffers: its private pointers, and the pages that it has been granted.
#pragma once

#include "models/tensix/core/processor.h"
#include "models/tensix/memory/access_check.h"

namespace attnsim::tensix {

enum class End : std::uint8_t { kFront, kBack };

/// The pointer after a push or pop. A data mover wraps only if it lands exactly on the limit; a TRISC at or past it.
constexpr std::uint32_t advanced(const attnsim_cb_record& record, std::uint32_t pointer, std::uint32_t pages,
                                 bool is_trisc) {
  pointer += pages * record.fifo_page_size;
  const bool wraps = is_trisc ? pointer >= record.fifo_limit : pointer == record.fifo_limit;
  return wraps ? pointer - record.fifo_size : pointer;
}

class BufferCalls {
 public:
  explicit BufferCalls(Processor& processor)
      : processor_(processor), core_(processor.core()), l1_(processor.core().l1()) {}

  void reset();
  bool serve(std::uint32_t service);

  /// The circular buffer of that index. If the core has none, this raises `cb_protocol` and returns null.
  CircularBuffer* configured(std::uint32_t index);
  /// The range of L1 that holds the pages which the processor has reserved or waited for. It does not wrap at the
  /// buffer's end.
  Range granted(std::uint32_t index, End end) const;
  /// Whether the processor has granted pages that it has yet to pop (kFront) or to push (kBack).
  bool holds_pages(std::uint32_t index, End end) const { return granted_[index][static_cast<std::size_t>(end)] != 0; }
  /// Whether any granted pages reach past their buffer's end.
  bool has_overhang() const { return overhanging_ != 0; }
  /// Raises `cb_overrun` for an access past the buffer's end.
  void report_overrun(const CircularBuffer& buffer, End end, Range range);

  /// Checks an access to this core's L1. Fills in the access's site and whether it was granted.
  void check_own_access(Range range, Access access);

 private:
  bool wait(std::uint32_t index, End end, std::uint32_t pages);
  bool ask(std::uint32_t index, End end, std::uint32_t pages);
  bool step(std::uint32_t index, End end, std::uint32_t pages);
  void grant(std::uint32_t index, End end, std::uint32_t pages);
  void note_overhang(std::uint32_t index);
  Wait describe(CircularBuffer& buffer, End end, std::uint32_t pages);
  std::uint32_t& pages_granted(std::uint32_t index, End end) { return granted_[index][static_cast<std::size_t>(end)]; }
  bool overruns_granted_pages(Range range);
  bool is_granted(Range range) const;
  bool holds_pages_around(std::uint64_t address, End end) const;

  Processor& processor_;
  Core& core_;
  ChipMemory& l1_;
  std::uint64_t used_ = 0;         ///< A bit for each buffer that it has waited on or reserved.
  std::uint64_t overhanging_ = 0;  ///< A bit for each whose granted pages reach past the limit.
  std::array<std::array<std::uint32_t, 2>, ATTNSIM_MAX_CBS> granted_{};
};

}  // namespace attnsim::tensix
