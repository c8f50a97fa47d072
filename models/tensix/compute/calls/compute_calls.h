// Turns a TRISC's calls into operations for its engine. A call that concerns both the unpack and the math thread
// arrives on each with the same arguments.
#pragma once

#include "models/tensix/compute/calls/thread_state.h"
#include "models/tensix/core/calls/buffer_calls.h"

namespace attnsim::tensix {

class ComputeCalls {
 public:
  ComputeCalls(Processor& processor, BufferCalls& buffers)
      : processor_(processor),
        core_(processor.core()),
        buffers_(buffers),
        chip_(processor.world().spec),
        state_(processor, 0) {}

  void reset();
  /// Serves a call that gives the engine work. The engine's queue must have room.
  void queue_work(std::uint32_t service);
  /// Serves a read or write of a mailbox. Returns whether the processor runs on.
  bool use_mailbox(std::uint32_t service);

 private:
  std::uint32_t argument(std::uint32_t index) const { return processor_.hart().argument(index); }
  bool is(Unit unit) const { return processor_.unit() == unit; }
  void require_thread(bool is_right) const;
  Engine& engine() const { return *processor_.engine(); }
  void reconfigure() const;
  void step_dst(DstStep step);
  void dispatch(std::uint32_t service);
  void begin_tile_operation() const;

  /// Finds tile `index` from the buffer's pointer. With `across`, the buffer holds rows that are so many tiles wide.
  void locate(StoredTile& tile, std::uint32_t port, std::uint32_t cb, std::uint32_t index, std::uint32_t across = 0);
  void locate_unusual(StoredTile& tile, std::uint32_t port, std::uint32_t cb, std::uint32_t index,
                      std::uint32_t across);
  [[noreturn]] void refuse_format(DataFormat format, bool in_rows) const;
  /// `describe(step)` fills in what is particular to the operation.
  template <typename Describe>
  void unpack(Describe describe);
  template <typename Describe>
  void matrix_op(MatrixOp::Kind kind, std::uint32_t slot, Describe describe);

  void set_format();
  void set_packer(std::uint32_t option, std::uint32_t value);
  void copy();
  void tilize();
  void elementwise();
  void matmul();
  void reduce();
  void vector();
  void pack(std::uint32_t across);
  void check_after_unreserved_pack(std::uint32_t cb, std::uint32_t index);

  Processor& processor_;
  Core& core_;
  BufferCalls& buffers_;
  const ChipSpec& chip_;
  Fidelity fidelity_ = Fidelity::kHiFi4;
  bool fp32_dst_ = false;
  bool packer_accumulates_ = false;
  std::optional<ReduceAxis> packer_mask_;
  ThreadState state_;
  /// The latest buffer whose first tile was packed with no pages reserved, as when a tile is updated in place.
  std::uint32_t unreserved_cb_ = ATTNSIM_MAX_CBS;
  trace::SiteId unreserved_pack_ = trace::kNone;
  trace::ObjectId mailbox_object_ = trace::kNone;
};

}  // namespace attnsim::tensix
