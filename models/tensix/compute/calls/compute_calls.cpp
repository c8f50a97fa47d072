#include "models/tensix/compute/calls/compute_calls.h"

#include <fmt/core.h>

#include <bit>

#include "base/error.h"
#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/core/checks/hart_faults.h"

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
  if (!processor_.is_trisc()) return;
  const Coprocessor& coprocessor = *core_.coprocessor();
  fidelity_ = coprocessor.config().fidelity;
  fp32_dst_ = coprocessor.config().fp32_dst;
  state_ = ThreadState(processor_, coprocessor.dst_slots());
  packer_accumulates_ = false;
  packer_mask_.reset();
  unreserved_cb_ = ATTNSIM_MAX_CBS;
}

void ComputeCalls::require_thread(bool is_right) const {
  if (!is_right) reject_call(processor_);
}

[[gnu::noinline, gnu::flatten]] void ComputeCalls::queue_work(std::uint32_t service) {
  dispatch(service);
  const bool sets_up = service == ATTNSIM_SET_MODE || service == ATTNSIM_VECTOR_INIT;
  processor_.hart().finish(sets_up ? chip_.library.init_call_cycles : chip_.library.compute_call_cycles);
}

void ComputeCalls::dispatch(std::uint32_t service) {
  switch (service) {
    case ATTNSIM_SET_MODE: state_.set_mode(argument(0), argument(1)); return reconfigure();
    case ATTNSIM_SET_FORMAT: return set_format();
    case ATTNSIM_COPY: return copy();
    case ATTNSIM_TILIZE: return tilize();
    case ATTNSIM_ELEMENTWISE: return elementwise();
    case ATTNSIM_MATMUL: return matmul();
    case ATTNSIM_REDUCE: return reduce();
    case ATTNSIM_VECTOR_INIT:
      require_thread((argument(0) & ATTNSIM_VECTOR_FUNCTION_MASK) < kVectorFunctions);
      state_.init_vector(argument(0), std::bit_cast<float>(argument(1)));
      return reconfigure();
    case ATTNSIM_VECTOR: return vector();
    case ATTNSIM_DST_ACQUIRE: return step_dst(DstStep::kAcquire);
    case ATTNSIM_DST_COMMIT: return step_dst(DstStep::kCommit);
    case ATTNSIM_DST_WAIT: return step_dst(DstStep::kWait);
    case ATTNSIM_DST_RELEASE: return step_dst(DstStep::kRelease);
    case ATTNSIM_PACK: processor_.progressed(); return pack(0);
    case ATTNSIM_PACK_ROWS: return pack(std::max(argument(3), 1U));
    default: return set_packer(argument(0), argument(1));
  }
}

void ComputeCalls::set_packer(std::uint32_t option, std::uint32_t value) {
  switch (option) {
    case ATTNSIM_PACKER_ACCUMULATE: packer_accumulates_ = value != 0; break;
    case ATTNSIM_PACKER_UNTILIZE: state_.set_untilizing(value != 0); break;
    default: packer_mask_ = value == 0 ? std::nullopt : std::optional(static_cast<ReduceAxis>((value - 1) % 3));
  }
  reconfigure();
}

void ComputeCalls::begin_tile_operation() const {
  require_thread(!is(Unit::kTrisc2));
  processor_.progressed();
}

void ComputeCalls::reconfigure() const {
  engine().enqueue<Reconfigure>([&](Reconfigure& /*step*/) { return busy_for(chip_.engines.reconfigure_cycles); });
}

void ComputeCalls::step_dst(DstStep step) {
  require_thread(is(step <= DstStep::kCommit ? Unit::kTrisc1 : Unit::kTrisc2));
  state_.note_dst_step(step);
  engine().enqueue<DstStep>([&](DstStep& queued) { return timing_of(chip_.engines, queued = step); });
}

void ComputeCalls::set_format() {
  require_thread(argument(0) <= ATTNSIM_PACKER);
  if (processor_.hart().is_full_init()) state_.end_rearranging();
  // A buffer that is not configured is no fault here: kernels name some that they never use, such as the defaults of
  // the init calls.
  const CircularBuffer* buffer = core_.buffer(argument(1));
  const CircularBuffer* before = core_.buffer(argument(2));
  if (buffer == nullptr || (before != nullptr && before->shape().data == buffer->shape().data)) return;
  state_.set_format(argument(0), buffer->shape().data);
  reconfigure();
}

[[gnu::cold, gnu::noinline]] void ComputeCalls::refuse_format(DataFormat format, bool in_rows) const {
  throw NotModelled(fmt::format("{}: {} {} tiles is not modelled",
                                processor_.world().names.site(processor_.origin().site).source,
                                in_rows ? "tilizing or untilizing" : "computing on", name_of(format)));
}

void ComputeCalls::locate(StoredTile& tile, std::uint32_t port, std::uint32_t cb, std::uint32_t index,
                          std::uint32_t across) {
  const CircularBuffer* buffer = core_.buffer(cb);
  if (buffer == nullptr || across != 0) [[unlikely]]
    return locate_unusual(tile, port, cb, index, across);
  const BufferShape& shape = buffer->shape();
  if (is_integer_format(shape.data) || !state_.has_format(port, shape.data)) [[unlikely]]
    return locate_unusual(tile, port, cb, index, across);
  const Range granted = buffers_.granted(cb, port == ATTNSIM_PACKER ? End::kBack : End::kFront);
  const std::uint64_t begin = granted.begin + std::uint64_t{index} * shape.page_bytes;
  if (begin + shape.tile_bytes > shape.limit) [[unlikely]]
    return locate_unusual(tile, port, cb, index, across);
  tile.address = begin;
  tile.data = shape.data;
  tile.rows = shape.rows;
  tile.granted = begin + shape.tile_bytes <= granted.end;
  if (!tile.granted) [[unlikely]]
    tile.is_beside_grant = granted.end != granted.begin;
}

[[gnu::noinline]] void ComputeCalls::locate_unusual(StoredTile& tile, std::uint32_t port, std::uint32_t cb,
                                                    std::uint32_t index, std::uint32_t across) {
  const CircularBuffer* buffer = buffers_.configured(cb);
  tile = {.address = chip_.l1_bytes, .rows = kTileSide, .checked = false};
  if (buffer == nullptr) return;
  const CircularBufferSpec& spec = buffer->spec();
  if (is_integer_format(spec.format.data) || (across != 0 && is_block_format(spec.format.data)))
    refuse_format(spec.format.data, across != 0);
  const End end = port == ATTNSIM_PACKER ? End::kBack : End::kFront;
  const Range granted = buffers_.granted(cb, end);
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
  if (!inside) buffers_.report_overrun(*buffer, end, range);
  tile = {.address = static_cast<std::uint32_t>(std::min<std::uint64_t>(range.begin, chip_.l1_bytes)),
          .row_stride = static_cast<std::uint32_t>(across * row_bytes),
          .data = across != 0 ? spec.format.data : format.data,
          .rows = static_cast<std::uint8_t>(format.rows),
          .granted = range.end <= granted.end,
          .is_beside_grant = range.end > granted.end && granted.end != granted.begin,
          .checked = inside && format == spec.format};
}

template <typename Describe>
void ComputeCalls::unpack(Describe describe) {
  engine().enqueue<Unpack>([&](Unpack& step) {
    describe(step);
    return timing_of(chip_.engines, step);
  });
}

/// Queues an operation of the matrix unit, on as many rows as the tiles of the call's first buffer have.
template <typename Describe>
void ComputeCalls::matrix_op(MatrixOp::Kind kind, std::uint32_t slot, Describe describe) {
  slot = state_.require_slot(slot);
  const CircularBuffer* buffer = core_.buffer(argument(1));
  engine().enqueue<MatrixOp>([&](MatrixOp& op) {
    op.kind = kind;
    op.slot = slot;
    op.rows = buffer != nullptr ? buffer->shape().rows : kTileSide;
    op.fidelity = fidelity_;
    describe(op);
    return timing_of(chip_.engines, op);
  });
}

void ComputeCalls::copy() {
  begin_tile_operation();
  const std::uint32_t flags = state_.require_mode(ATTNSIM_MODE_COPY, argument(0));
  if (is(Unit::kTrisc1)) return matrix_op(MatrixOp::Kind::kCopy, argument(3), [](MatrixOp& /*op*/) {});
  unpack([&](Unpack& step) {
    locate(step.src_a, ATTNSIM_SRC_A, argument(1), argument(2));
    step.transpose_a = (flags & ATTNSIM_OP_TRANSPOSE) != 0;
    step.swap_faces_a = (flags & ATTNSIM_OP_SWAP_FACES) != 0;
  });
}

void ComputeCalls::tilize() {
  begin_tile_operation();
  state_.require_tilize(argument(0));
  if (is(Unit::kTrisc1)) return matrix_op(MatrixOp::Kind::kCopy, argument(3), [](MatrixOp& /*op*/) {});
  unpack([&](Unpack& step) { locate(step.src_a, ATTNSIM_SRC_A, argument(1), argument(2), std::max(argument(0), 1U)); });
}

void ComputeCalls::elementwise() {
  begin_tile_operation();
  const std::uint32_t flags = argument(0);
  const std::uint32_t init_flags = state_.require_mode(ATTNSIM_MODE_ELEMENTWISE, flags);
  if (is(Unit::kTrisc0)) {
    return unpack([&](Unpack& step) {
      locate(step.src_a, ATTNSIM_SRC_A, argument(1), argument(3));
      locate(step.src_b, ATTNSIM_SRC_B, argument(2), argument(4));
      step.broadcast_b = static_cast<Broadcast>(axis_in(flags));
    });
  }
  matrix_op(MatrixOp::Kind::kElementwise, argument(5), [&](MatrixOp& op) {
    op.binary = static_cast<BinaryOp>((flags & ATTNSIM_OP_MASK) % 3);
    // The multiplier always adds its partial products into Dst.
    op.accumulate = (init_flags & ATTNSIM_OP_ACCUMULATE) != 0 || op.binary == BinaryOp::kMultiply;
    if ((flags & ATTNSIM_OP_WHOLE_SRC_A) != 0) op.fidelity = std::max(op.fidelity, Fidelity::kHiFi2);
  });
}

/// One inner step of a block. A tile of the block's shorter side stays in its Src bank while the other side streams by.
void ComputeCalls::matmul() {
  begin_tile_operation();
  const std::uint32_t columns = argument(0) & 0xFFU;
  const std::uint32_t rows = (argument(0) >> 8) & 0xFFU;
  const std::uint32_t left_stride = argument(0) >> 16;
  const bool transpose = (state_.require_mode(ATTNSIM_MODE_MATMUL, 0) & ATTNSIM_OP_TRANSPOSE) != 0;
  const bool keeps_left = columns >= rows;
  const std::uint32_t streamed = std::max(columns, rows);
  const auto multiply = [&](std::uint32_t row, std::uint32_t column, std::uint32_t step) {
    if (is(Unit::kTrisc1)) {
      return matrix_op(MatrixOp::Kind::kMatmul, argument(5) + row * columns + column,
                       [&](MatrixOp& op) { (keeps_left ? op.keeps_b : op.keeps_a) = step + 1 != streamed; });
    }
    unpack([&](Unpack& op) {
      op.transpose_a = transpose;
      op.streamed = step != 0;
      if (keeps_left || step == 0) locate(op.src_a, ATTNSIM_SRC_A, argument(2), argument(4) + column);
      if (!keeps_left || step == 0) locate(op.src_b, ATTNSIM_SRC_B, argument(1), argument(3) + row * left_stride);
    });
  };
  for (std::uint32_t kept = 0; kept < std::min(columns, rows); ++kept) {
    for (std::uint32_t step = 0; step < streamed; ++step)
      multiply(keeps_left ? kept : step, keeps_left ? step : kept, step);
  }
}

void ComputeCalls::reduce() {
  begin_tile_operation();
  state_.require_mode(ATTNSIM_MODE_REDUCE, argument(0));
  if (is(Unit::kTrisc0)) {
    return unpack([&](Unpack& step) {
      locate(step.src_a, ATTNSIM_SRC_A, argument(1), argument(3));
      locate(step.src_b, ATTNSIM_SRC_B, argument(2), argument(4));
    });
  }
  matrix_op(MatrixOp::Kind::kReduce, argument(5), [&](MatrixOp& op) {
    op.pool = (argument(0) & ATTNSIM_OP_MASK) == ATTNSIM_OP_MAX ? Pool::kMax : Pool::kSum;
    op.in_block = (argument(0) & ATTNSIM_OP_BLOCK) != 0;
    op.axis = static_cast<ReduceAxis>(axis_in(argument(0)) % 3);
  });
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
  engine().enqueue<VectorStep>([&](VectorStep& step) {
    step.op = op;
    step.first = state_.require_slot(argument(1));
    step.second = state_.require_slot(argument(2));
    step.result = state_.require_slot(argument(3));
    return vector_timing(whole_above(whole_tile_cycles(chip_.engines, flags, fp32_dst_) * visited));
  });
}

[[gnu::cold, gnu::noinline]] void ComputeCalls::check_after_unreserved_pack(std::uint32_t cb, std::uint32_t index) {
  const CircularBuffer* buffer = core_.buffer(cb);
  if (index == 0 || buffer == nullptr) unreserved_cb_ = ATTNSIM_MAX_CBS;
  if (index == 0 || buffer == nullptr || !buffers_.holds_pages(cb, End::kBack)) return;
  const Range granted = buffers_.granted(cb, End::kBack);
  if (granted.begin + std::uint64_t{index} * buffer->shape().page_bytes < granted.end) return;
  World& world = processor_.world();
  world.raise_at(processor_.hart().time(), FindingKind::kCbProtocol, {processor_.agent(), unreserved_pack_}, [&] {
    return Diagnosis{.message = fmt::format("packs into {} with no pages reserved. Until a push, that moves the "
                                            "packer on, so a later pack lands past its reserved pages",
                                            buffer->title()),
                     .cure = "check which buffer this line packs into, and its cb_reserve_back and cb_push_back",
                     .related = {world.related(processor_.origin(), "packs past its pages")},
                     .subject = buffer->title()};
  });
}

void ComputeCalls::pack(std::uint32_t across) {
  require_thread(is(Unit::kTrisc2));
  const std::uint32_t cb = argument(1);
  const std::uint32_t slot = state_.require_slot(argument(0));
  state_.require_packer(processor_.hart().argument_count() > 4);
  std::uint32_t index = argument(2);
  if (index == ATTNSIM_NEXT_TILE && cb < ATTNSIM_MAX_CBS) {
    attnsim_cb_record& record = processor_.hart().firmware().cb[cb];
    index = record.fifo_wr_tile_ptr / std::max(record.fifo_page_size, 1U);
    record.fifo_wr_tile_ptr += record.fifo_page_size;
    if (cb == unreserved_cb_) check_after_unreserved_pack(cb, index);
    if (index == 0 && !buffers_.holds_pages(cb, End::kBack)) {
      unreserved_cb_ = cb;
      unreserved_pack_ = processor_.last_call();
    }
  }
  engine().enqueue<Pack>([&](Pack& step) {
    step.slot = slot;
    locate(step.target, ATTNSIM_PACKER, cb, index, across);
    step.accumulate = packer_accumulates_;
    step.keep_only = packer_mask_;
    return timing_of(chip_.engines, step, fp32_dst_);
  });
}

[[gnu::noinline]] bool ComputeCalls::use_mailbox(std::uint32_t service) {
  require_thread(processor_.is_trisc() && service <= ATTNSIM_MAILBOX_READ && argument(0) < 3);
  Coprocessor& coprocessor = *core_.coprocessor();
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
      mailbox_object_ =
          processor_.world().names.add({trace::ObjectKind::kResource, core_.coord().name(), "a word in its mailbox"});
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
