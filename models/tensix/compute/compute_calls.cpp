#include "models/tensix/compute/compute_calls.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "models/common/error.h"
#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/core/hart_faults.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint32_t axis_in(std::uint32_t flags) { return (flags >> ATTNSIM_OP_AXIS_SHIFT) & 3U; }

double whole_tile_cycles(const EngineSpec& spec, std::uint32_t flags, bool fp32) {
  using enum VectorFunction;
  const auto function = static_cast<VectorFunction>(flags & ATTNSIM_VECTOR_FUNCTION_MASK);
  const double accurate_exp = fp32 ? spec.exp_fp32_cycles : spec.exp_bf16_cycles;
  switch (function) {
    case kExp:
      if ((flags & ATTNSIM_VECTOR_POLYNOMIAL) != 0) return spec.exp_polynomial_cycles;
      if ((flags & ATTNSIM_VECTOR_COLUMN_EXP) != 0) {
        if ((flags & ATTNSIM_VECTOR_APPROXIMATE) != 0) return spec.column_exp_approximate_cycles;
        return fp32 ? spec.column_exp_fp32_cycles : spec.exp_bf16_cycles;
      }
      if ((flags & ATTNSIM_VECTOR_APPROXIMATE) == 0) return accurate_exp;
      return (flags & ATTNSIM_VECTOR_FAST) != 0 ? spec.exp_fast_cycles : spec.exp_approximate_cycles;
    case kReciprocal: return spec.reciprocal_cycles;
    case kLog:
    case kSoftplus:
    case kSqrt:
    case kRsqrt:
    case kSigmoid:
    case kSilu:
    case kTanh: return spec.exp_bf16_cycles;
    default: return spec.simple_vector_cycles;
  }
}

}  // namespace

void ComputeCalls::reset() {
  if (processor_.is_trisc()) engine_ = &processor_.core().coprocessor()->engine_of(processor_.unit());
  state_ = ThreadState(processor_);
  packer_accumulates_ = false;
  packer_mask_.reset();
}

void ComputeCalls::require_thread(bool is_right) const {
  if (!is_right) reject_call(processor_);
}

template <typename Step>
void ComputeCalls::enqueue(const Step& step) {
  engine_->enqueue(processor_, step);
}

[[gnu::noinline, gnu::flatten]] bool ComputeCalls::serve(std::uint32_t service) {
  require_thread(engine_ != nullptr);
  if (service >= ATTNSIM_MAILBOX_WRITE) return use_mailbox(service);
  if (!processor_.await_room_in(*engine_)) return false;
  dispatch(service);
  const LibrarySpec& library = processor_.world().spec.library;
  const bool sets_up = service == ATTNSIM_SET_MODE || service == ATTNSIM_VECTOR_INIT;
  processor_.hart().finish(sets_up ? library.init_call_cycles : library.compute_call_cycles);
  return true;
}

void ComputeCalls::dispatch(std::uint32_t service) {
  const bool is_tile_operation = service >= ATTNSIM_COPY && service <= ATTNSIM_TILIZE;
  if (is_tile_operation) require_thread(!is(Unit::kTrisc2));
  if (is_tile_operation || service == ATTNSIM_PACK) processor_.progressed();
  switch (service) {
    case ATTNSIM_SET_MODE: state_.set_mode(argument(0), argument(1)); return enqueue(Reconfigure{});
    case ATTNSIM_SET_FORMAT: return set_format();
    case ATTNSIM_COPY: return copy();
    case ATTNSIM_TILIZE: return tilize();
    case ATTNSIM_ELEMENTWISE: return elementwise();
    case ATTNSIM_MATMUL: return matmul();
    case ATTNSIM_REDUCE: return reduce();
    case ATTNSIM_VECTOR_INIT:
      require_thread((argument(0) & ATTNSIM_VECTOR_FUNCTION_MASK) < kVectorFunctions);
      state_.init_vector(argument(0), std::bit_cast<float>(argument(1)));
      return enqueue(Reconfigure{});
    case ATTNSIM_VECTOR: return vector();
    case ATTNSIM_PACK: return pack(0);
    case ATTNSIM_PACK_ROWS: return pack(std::max(argument(3), 1U));
    case ATTNSIM_SET_PACKER:
      if (argument(0) == ATTNSIM_PACKER_ACCUMULATE) {
        packer_accumulates_ = argument(1) != 0;
      } else {
        packer_mask_ = argument(1) == 0 ? std::nullopt : std::optional(static_cast<ReduceAxis>((argument(1) - 1) % 3));
      }
      return enqueue(Reconfigure{});
    default: {
      const auto step = static_cast<DstStep>(service - ATTNSIM_DST_ACQUIRE);
      require_thread(is(step <= DstStep::kCommit ? Unit::kTrisc1 : Unit::kTrisc2));
      state_.note_dst_step(step);
      return enqueue(step);
    }
  }
}

void ComputeCalls::set_format() {
  require_thread(argument(0) <= ATTNSIM_PACKER);
  // Kernels name buffers that they never use, such as the defaults of the init calls.
  const CircularBuffer* buffer = processor_.core().buffer(argument(1));
  const CircularBuffer* before = processor_.core().buffer(argument(2));
  if (buffer == nullptr || (before != nullptr && before->spec().format.data == buffer->spec().format.data)) return;
  state_.set_format(argument(0), buffer->spec().format.data);
  enqueue(Reconfigure{});
}

[[gnu::cold, gnu::noinline]] void ComputeCalls::refuse_format(DataFormat format, bool in_rows) const {
  throw NotModelled(fmt::format("{}: {} {} tiles is not modelled",
                                processor_.world().names.site(processor_.origin().site).source,
                                in_rows ? "tilizing or untilizing" : "computing on", name_of(format)));
}

StoredTile ComputeCalls::locate(std::uint32_t port, std::uint32_t cb, std::uint32_t index, std::uint32_t across) {
  BufferCalls& buffers = processor_.buffers();
  const CircularBuffer* buffer = buffers.configured(cb);
  if (buffer == nullptr) return {.address = processor_.world().spec.l1_bytes, .checked = false};
  const CircularBufferSpec& spec = buffer->spec();
  if (is_integer_format(spec.format.data) || (across != 0 && is_block_format(spec.format.data)))
    refuse_format(spec.format.data, across != 0);
  const End end = port == ATTNSIM_PACKER ? End::kBack : End::kFront;
  const Range granted = buffers.granted(cb, end);
  const TileFormat format = {state_.require_format(port, *buffer), spec.format.rows};
  const std::uint64_t row_bytes = stored_bytes(spec.format.data, kTileSide);
  Range range = {granted.begin + std::uint64_t{index} * spec.page_bytes, 0};
  range.end = range.begin + spec.format.bytes();
  if (across != 0) {
    range.begin =
        granted.begin + std::uint64_t{index / across} * across * spec.format.bytes() + index % across * row_bytes;
    range.end = range.begin + (std::uint64_t{format.rows - 1} * across + 1) * row_bytes;
  }
  const bool inside = range.end <= spec.address + spec.bytes();
  if (!inside) buffers.report_overrun(*buffer, end, range);
  return {.address = static_cast<std::uint32_t>(std::min<std::uint64_t>(range.begin, processor_.world().spec.l1_bytes)),
          .row_stride = static_cast<std::uint32_t>(across * row_bytes),
          .data = across != 0 ? spec.format.data : format.data,
          .rows = static_cast<std::uint8_t>(format.rows),
          .granted = range.end <= granted.end,
          .checked = inside && format == spec.format};
}

std::uint32_t ComputeCalls::rows_of(std::uint32_t cb) const {
  const CircularBuffer* buffer = processor_.core().buffer(cb);
  return buffer != nullptr ? buffer->spec().format.rows : kTileSide;
}

MatrixOp ComputeCalls::matrix_op(MatrixOp::Kind kind, std::uint32_t cb, std::uint32_t slot) {
  return {.kind = kind,
          .slot = state_.require_slot(slot),
          .rows = rows_of(cb),
          .fidelity = processor_.core().coprocessor()->config().fidelity};
}

void ComputeCalls::copy() {
  const std::uint32_t flags = state_.require_mode(ATTNSIM_MODE_COPY, argument(0));
  if (is(Unit::kTrisc1)) return enqueue(matrix_op(MatrixOp::Kind::kCopy, argument(1), argument(3)));
  enqueue(Unpack{.src_a = locate(ATTNSIM_SRC_A, argument(1), argument(2)),
                 .transpose_a = (flags & ATTNSIM_OP_TRANSPOSE) != 0});
}

void ComputeCalls::tilize() {
  state_.require_mode(ATTNSIM_MODE_TILIZE, 0);
  if (is(Unit::kTrisc1)) return enqueue(matrix_op(MatrixOp::Kind::kCopy, argument(1), argument(3)));
  enqueue(Unpack{.src_a = locate(ATTNSIM_SRC_A, argument(1), argument(2), std::max(argument(0), 1U))});
}

void ComputeCalls::elementwise() {
  const std::uint32_t flags = argument(0);
  const std::uint32_t init_flags = state_.require_mode(ATTNSIM_MODE_ELEMENTWISE, flags);
  if (is(Unit::kTrisc0)) {
    return enqueue(Unpack{.src_a = locate(ATTNSIM_SRC_A, argument(1), argument(3)),
                          .src_b = locate(ATTNSIM_SRC_B, argument(2), argument(4)),
                          .broadcast_b = static_cast<Broadcast>(axis_in(flags))});
  }
  MatrixOp op = matrix_op(MatrixOp::Kind::kElementwise, argument(1), argument(5));
  op.binary = static_cast<BinaryOp>((flags & ATTNSIM_OP_MASK) % 3);
  // The multiplier always adds its partial products into Dst.
  op.accumulate = (init_flags & ATTNSIM_OP_ACCUMULATE) != 0 || op.binary == BinaryOp::kMultiply;
  if ((flags & ATTNSIM_OP_WHOLE_SRC_A) != 0) op.fidelity = std::max(op.fidelity, Fidelity::kHiFi2);
  enqueue(op);
}

/// One inner step of a block. A tile of the block's shorter side stays in its Src bank while the other side streams by.
void ComputeCalls::matmul() {
  const std::uint32_t columns = argument(0) & 0xFFU;
  const std::uint32_t rows = (argument(0) >> 8) & 0xFFU;
  const std::uint32_t left_stride = argument(0) >> 16;
  const bool transpose = (state_.require_mode(ATTNSIM_MODE_MATMUL, 0) & ATTNSIM_OP_TRANSPOSE) != 0;
  const bool keeps_left = columns >= rows;
  const std::uint32_t streamed = std::max(columns, rows);
  for (std::uint32_t step = 0; step < columns * rows; ++step) {
    const std::uint32_t row = keeps_left ? step / streamed : step % streamed;
    const std::uint32_t column = keeps_left ? step % streamed : step / streamed;
    if (is(Unit::kTrisc1)) {
      MatrixOp op = matrix_op(MatrixOp::Kind::kMatmul, argument(1), argument(5) + row * columns + column);
      (keeps_left ? op.keeps_b : op.keeps_a) = (step + 1) % streamed != 0;
      enqueue(op);
      continue;
    }
    const bool loads_both = step % streamed == 0;
    Unpack unpack = {.transpose_a = transpose, .streamed = !loads_both};
    if (keeps_left || loads_both) unpack.src_a = locate(ATTNSIM_SRC_A, argument(2), argument(4) + column);
    if (!keeps_left || loads_both) unpack.src_b = locate(ATTNSIM_SRC_B, argument(1), argument(3) + row * left_stride);
    enqueue(unpack);
  }
}

void ComputeCalls::reduce() {
  state_.require_mode(ATTNSIM_MODE_REDUCE, argument(0));
  if (is(Unit::kTrisc0)) {
    return enqueue(Unpack{.src_a = locate(ATTNSIM_SRC_A, argument(1), argument(3)),
                          .src_b = locate(ATTNSIM_SRC_B, argument(2), argument(4))});
  }
  MatrixOp op = matrix_op(MatrixOp::Kind::kReduce, argument(1), argument(5));
  op.pool = (argument(0) & ATTNSIM_OP_MASK) == ATTNSIM_OP_MAX ? Pool::kMax : Pool::kSum;
  op.in_block = (argument(0) & ATTNSIM_OP_BLOCK) != 0;
  op.axis = static_cast<ReduceAxis>(axis_in(argument(0)) % 3);
  enqueue(op);
}

void ComputeCalls::vector() {
  const std::uint32_t flags = argument(0);
  require_thread(!is(Unit::kTrisc0) && (flags & ATTNSIM_VECTOR_FUNCTION_MASK) < kVectorFunctions);
  const VectorOp op = {.function = static_cast<VectorFunction>(flags & ATTNSIM_VECTOR_FUNCTION_MASK),
                       .parameter = std::bit_cast<float>(argument(4)) * state_.require_vector_init(flags),
                       .threshold = std::bit_cast<float>(argument(5)),
                       .rows = (flags & ATTNSIM_VECTOR_TOP_FACES) != 0 ? kFaceSide : kTileSide,
                       .columns = (flags & ATTNSIM_VECTOR_LEFT_FACES) != 0 ? kFaceSide : kTileSide};
  // A vector holds the even or the odd columns of four rows of a face.
  const double visited = op.rows * op.columns / ((flags & ATTNSIM_VECTOR_FIRST_COLUMN) != 0 ? 2.0 : 1.0) / kTileValues;
  const double cycles =
      whole_tile_cycles(processor_.world().spec.engines, flags, processor_.core().coprocessor()->config().fp32_dst);
  enqueue(VectorStep{op, state_.require_slot(argument(1)), state_.require_slot(argument(2)),
                     state_.require_slot(argument(3)), static_cast<Cycle>(std::ceil(cycles * visited))});
}

void ComputeCalls::pack(std::uint32_t across) {
  require_thread(is(Unit::kTrisc2));
  const std::uint32_t cb = argument(1);
  const std::uint32_t slot = state_.require_slot(argument(0));
  std::uint32_t index = argument(2);
  if (index == ATTNSIM_NEXT_TILE && cb < ATTNSIM_MAX_CBS) {
    attnsim_cb_record& record = processor_.hart().firmware().cb[cb];
    index = record.fifo_wr_tile_ptr / std::max(record.fifo_page_size, 1U);
    record.fifo_wr_tile_ptr += record.fifo_page_size;
  }
  const StoredTile target = locate(ATTNSIM_PACKER, cb, index, across);
  if (!processor_.world().options.timing_only)
    processor_.core().l1().bytes.warm_up(target.address, target.format().bytes());
  enqueue(Pack{slot, target, packer_accumulates_, packer_mask_});
}

[[gnu::noinline]] bool ComputeCalls::use_mailbox(std::uint32_t service) {
  require_thread(service <= ATTNSIM_MAILBOX_READ && argument(0) < 3);
  Coprocessor& coprocessor = *processor_.core().coprocessor();
  const std::uint32_t own = static_cast<std::uint32_t>(processor_.unit()) - static_cast<std::uint32_t>(Unit::kTrisc0);
  const Cycle cost = processor_.world().spec.riscv.l1_load_cycles;
  if (service == ATTNSIM_MAILBOX_WRITE) {
    coprocessor.mailbox(own, argument(0)).push_back({argument(1), processor_.clock().release()});
    coprocessor.mailbox_sleepers.poke();
    processor_.hart().finish(cost);
    return true;
  }
  auto& letters = coprocessor.mailbox(argument(0), own);
  const auto describe = [&] {
    coprocessor.mailbox_sleepers.add(processor_);
    if (mailbox_object_ == trace::kNone) {
      mailbox_object_ = processor_.world().names.add(
          {trace::ObjectKind::kResource, processor_.core().coord().name(), "a word in its mailbox"});
    }
    return Wait{.activity = Activity::kSignalWait,
                .object = mailbox_object_,
                .unit = static_cast<Unit>(static_cast<std::uint32_t>(Unit::kTrisc0) + argument(0))};
  };
  if (!processor_.await([&letters] { return !letters.empty(); }, describe)) return false;
  processor_.clock().join(letters.front().clock);
  processor_.hart().finish(cost, letters.front().value);
  letters.pop_front();
  return true;
}

}  // namespace attnsim::tensix
