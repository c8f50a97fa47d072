// Turns a TRISC's calls into operations for its engine. A call that concerns both the unpack and the math thread
// arrives on each with the same arguments.
#pragma once

#include "models/tensix/compute/thread_state.h"
#include "models/tensix/core/buffer_calls.h"

namespace attnsim::tensix {

class ComputeCalls {
 public:
  explicit ComputeCalls(Processor& processor) : processor_(processor), state_(processor) {}

  void reset();
  bool serve(std::uint32_t service);

 private:
  std::uint32_t argument(std::uint32_t index) const { return processor_.hart().argument(index); }
  bool is(Unit unit) const { return processor_.unit() == unit; }
  void require_thread(bool is_right) const;
  template <typename Step>
  void enqueue(const Step& step);
  void dispatch(std::uint32_t service);

  /// Tile `index` from the buffer's pointer; with `across`, from a block of rows that is so many tiles wide.
  StoredTile locate(std::uint32_t port, std::uint32_t cb, std::uint32_t index, std::uint32_t across = 0);
  [[noreturn]] void refuse_format(DataFormat format, bool in_rows) const;
  std::uint32_t rows_of(std::uint32_t cb) const;
  MatrixOp matrix_op(MatrixOp::Kind kind, std::uint32_t cb, std::uint32_t slot);

  void set_format();
  void copy();
  void tilize();
  void elementwise();
  void matmul();
  void reduce();
  void vector();
  void pack(std::uint32_t across);
  bool use_mailbox(std::uint32_t service);

  Processor& processor_;
  Engine* engine_ = nullptr;  ///< Null on a data mover.
  ThreadState state_;
  trace::ObjectId mailbox_object_ = trace::kNone;
  bool packer_accumulates_ = false;
  std::optional<ReduceAxis> packer_mask_;
};

}  // namespace attnsim::tensix
