#include "models/tensix/compute/coprocessor.h"

#include "models/tensix/compute/tile_io.h"

namespace attnsim::tensix {
namespace {

Cycle streaming_cycles(std::uint32_t bytes, double bytes_per_cycle) {
  // std::ceil is a library call on plain x86-64.
  const double exact = bytes / bytes_per_cycle;
  const auto whole = static_cast<std::int64_t>(exact);
  return whole + (static_cast<double>(whole) < exact ? 1 : 0);
}

std::string_view name_of(MatrixOp::Kind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"copy", "elementwise", "matmul", "reduce"};
  return kNames.at(static_cast<std::size_t>(kind));
}

/// Empty for bookkeeping, which traces leave out.
std::string_view work_name(const Operation& operation) {
  if (const auto* matrix = std::get_if<MatrixOp>(&operation)) return name_of(matrix->kind);
  if (const auto* vector = std::get_if<VectorStep>(&operation)) return name_of(vector->op.function);
  if (std::holds_alternative<Unpack>(operation)) return "unpack";
  return std::holds_alternative<Pack>(operation) ? "pack" : "";
}

Cycle matrix_cycles(const EngineSpec& spec, const MatrixOp& step) {
  const auto phases = static_cast<Cycle>(step.fidelity);
  Cycle whole_tile = spec.elementwise_phase_cycles;
  if (step.kind == MatrixOp::Kind::kMatmul) whole_tile = phases * spec.matmul_phase_cycles;
  if (step.kind == MatrixOp::Kind::kReduce) whole_tile = step.in_block ? spec.block_reduce_cycles : spec.reduce_cycles;
  if (step.kind == MatrixOp::Kind::kElementwise && step.binary == BinaryOp::kMultiply) whole_tile *= phases;
  return std::max<Cycle>(1, whole_tile * step.rows / kTileSide);
}

}  // namespace

Coprocessor::Coprocessor(Core& core)
    : core_(core),
      world_(core.world()),
      engines_{Engine(*this, readiness_, world_, agent_of(core.index(), Unit::kUnpack)),
               Engine(*this, readiness_, world_, agent_of(core.index(), Unit::kMath)),
               Engine(*this, readiness_, world_, agent_of(core.index(), Unit::kPack))} {}

void Coprocessor::reset() {
  const std::uint32_t sections = config_.dst_full_sync ? 1 : 2;
  dst_slots_ = world().spec.engines.dst_tiles / (config_.fp32_dst ? 2 : 1) / sections;
  src_a_.reset(2);
  src_b_.reset(2);
  dst_.reset(sections);
  mailboxes_ = {};
}

bool Coprocessor::idle() const {
  return engines_[0].next() == nullptr && engines_[1].next() == nullptr && engines_[2].next() == nullptr;
}

void Coprocessor::wake_engines() {
#pragma GCC unroll 3
  for (Engine& engine : engines_) engine.wake();
  if (idle()) core_.exit_sleepers.poke();
}

std::pair<std::string, Unit> Coprocessor::describe_wait(const Operation& operation) {
  if (std::holds_alternative<Unpack>(operation)) return {"a free Src bank", Unit::kMath};
  if (std::holds_alternative<MatrixOp>(operation)) return {"a tile from the unpacker", Unit::kUnpack};
  const DstStep step = std::get<DstStep>(operation);
  if (step == DstStep::kAcquire || step == DstStep::kCommit)
    return {"a Dst section from tile_regs_release", Unit::kPack};
  return {"a Dst section from tile_regs_commit", Unit::kMath};
}

Cycle Coprocessor::execute(Engine& engine, const Engine::Queued& queued, Origin origin) {
  const Cycle cycles = std::visit([&](const auto& step) { return perform(step, engine, origin); }, queued.operation);
  if (world().tracing()) trace_work(engine, queued, cycles);
  return cycles;
}

[[gnu::noinline]] void Coprocessor::trace_work(const Engine& engine, const Engine::Queued& queued, Cycle cycles) const {
  const std::string_view name = work_name(queued.operation);
  if (name.empty()) return;
  world().emit({.kind = trace::EventKind::kWork,
                .actor = engine.clock().owner(),
                .site = queued.site,
                .other = world().names.label_of_constant(name),
                .amount = static_cast<std::int64_t>(cycles)});
}

Cycle Coprocessor::perform(const Reconfigure& /*step*/, Engine& /*engine*/, Origin /*origin*/) const {
  return world().spec.engines.reconfigure_cycles;
}

Cycle Coprocessor::perform(const Unpack& step, Engine& engine, Origin origin) {
  const EngineSpec& spec = world().spec.engines;
  const std::uint32_t a_bytes = step.src_a ? step.src_a->format().bytes() : 0;
  const std::uint32_t b_bytes = step.src_b ? step.src_b->format().bytes() : 0;
  const Cycle cycles =
      (step.streamed ? spec.unpack_streamed_overhead_cycles : spec.unpack_overhead_cycles) +
      std::max({spec.unpack_min_cycles, streaming_cycles(std::max(a_bytes, b_bytes), spec.unpack_bytes_per_cycle),
                streaming_cycles(a_bytes + b_bytes, spec.unpack_pair_bytes_per_cycle)});
  if (!world().options.timing_only || tracks_order()) unpack_operands(step, engine, origin);
  if (step.src_a) src_a_.fill(world().now() + cycles);
  if (step.src_b) src_b_.fill(world().now() + cycles);
  return cycles;
}

[[gnu::noinline]] void Coprocessor::unpack_operands(const Unpack& step, Engine& engine, Origin origin) {
  const auto load = [&](const StoredTile& stored, SrcBank& bank) {
    bank = {world().options.timing_only ? nullptr : &world().tiles.take(), stored.rows};
    unpack_tile(core_, stored, engine.clock(), origin.site, bank.tile);
    return bank.tile != nullptr;
  };
  if (SrcBank& bank = src_a_.producer_side().contents; step.src_a && load(*step.src_a, bank) && step.transpose_a) {
    transpose(*bank.tile);
    bank.rows = kTileSide;
  }
  if (SrcBank& bank = src_b_.producer_side().contents; step.src_b && load(*step.src_b, bank)) {
    broadcast(step.broadcast_b, *bank.tile);
    if (step.broadcast_b > Broadcast::kColumn) bank.rows = kTileSide;
  }
  if (tracks_order()) {
    if (step.src_a) src_a_.producer_side().clock = engine.clock();
    if (step.src_b) src_b_.producer_side().clock = engine.clock();
    engine.clock().advance();
  }
}

[[gnu::noinline]] void Coprocessor::multiply_or_move(const MatrixOp& step, Origin origin) {
  Recycler<Tile>& pool = world().tiles;
  const SrcBank a = src_a_.consumer_side().contents;
  const SrcBank b = src_b_.consumer_side().contents;
  DstSection& section = dst_.producer_side().contents;
  const bool fresh = section.is_clear(step.slot);
  Tile& result = section.at(step.slot, pool);
  std::uint32_t rows = a.rows;
  switch (step.kind) {
    case MatrixOp::Kind::kCopy: result = *a.tile; break;
    case MatrixOp::Kind::kMatmul:
      rows = b.rows;
      matmul_accumulate(*b.tile, *a.tile, step.fidelity, result, rows);
      break;
    case MatrixOp::Kind::kReduce: reduce(step.pool, step.axis, *a.tile, *b.tile, step.rows, fresh, result); break;
    case MatrixOp::Kind::kElementwise:
      rows = fresh ? std::max(a.rows, b.rows) : kTileSide;
      elementwise(step.binary, *a.tile, *b.tile, step.fidelity, step.accumulate, result, rows);
      break;
  }
  finish_result(result, std::max(rows, step.rows), name_of(step.kind), origin);
  if (!step.keeps_a) pool.give_back(*a.tile);
  if (step.kind != MatrixOp::Kind::kCopy && !step.keeps_b) pool.give_back(*b.tile);
}

void Coprocessor::finish_result(Tile& result, std::uint32_t rows, std::string_view operation, Origin origin) const {
  if (settle_in_dst(result, rows, config_.fp32_dst) && !world().first_nan)
    world().first_nan = Suspect{origin, world().now(), std::string(operation)};
}

void Coprocessor::count_math(Cycle MathCounters::*unit, Cycle cycles) {
  const Cycle end = world().now() + cycles;
  counters_.*unit += cycles;
  counters_.either += end - std::min(end, std::max(math_busy_until_, world().now()));
  math_busy_until_ = std::max(math_busy_until_, end);
}

Cycle Coprocessor::perform(const MatrixOp& step, Engine& engine, Origin origin) {
  const bool uses_b = step.kind != MatrixOp::Kind::kCopy;
  if (tracks_order()) engine.clock().join(src_a_.consumer_side().clock);
  if (tracks_order() && uses_b) engine.clock().join(src_b_.consumer_side().clock);
  if (!world().options.timing_only) multiply_or_move(step, origin);
  const EngineSpec& spec = world().spec.engines;
  const Cycle working = matrix_cycles(spec, step);
  const Cycle cycles = working + (step.kind == MatrixOp::Kind::kMatmul ? spec.matmul_overhead_cycles : 0);
  if (!step.keeps_a) src_a_.free(world().now() + cycles);
  if (uses_b && !step.keeps_b) src_b_.free(world().now() + cycles);
  count_math(&MathCounters::matrix, working);
  return cycles;
}

[[gnu::noinline]] void Coprocessor::apply_vector_op(const VectorStep& step, const Engine& engine, Origin origin) {
  DstSection& section = (engine.unit() == Unit::kPack ? dst_.consumer_side() : dst_.producer_side()).contents;
  Tile& result = section.at(step.result, world().tiles);
  apply(step.op, section.at(step.first, world().tiles), section.at(step.second, world().tiles), result);
  finish_result(result, step.op.rows, name_of(step.op.function), origin);
}

Cycle Coprocessor::perform(const VectorStep& step, Engine& engine, Origin origin) {
  if (!world().options.timing_only) apply_vector_op(step, engine, origin);
  readiness_[Need::kVectorUnit] = world().now() + step.cycles;
  count_math(&MathCounters::vector, step.cycles);
  return step.cycles;
}

Cycle Coprocessor::perform(const Pack& step, Engine& engine, Origin origin) {
  const Tile* tile =
      world().options.timing_only ? nullptr : &dst_.consumer_side().contents.at(step.slot, world().tiles);
  pack_tile(core_, step, engine.clock(), origin.site, tile);
  const EngineSpec& spec = world().spec.engines;
  // Reading Dst sets the least time, and a 32-bit Dst has twice the bytes.
  const Cycle least = spec.pack_min_cycles * (config_.fp32_dst ? 2 : 1) * step.target.rows / kTileSide;
  return spec.pack_overhead_cycles +
         std::max(least, streaming_cycles(step.target.format().bytes(), spec.pack_bytes_per_cycle));
}

Cycle Coprocessor::perform(DstStep step, Engine& engine, Origin /*origin*/) {
  const EngineSpec& spec = world().spec.engines;
  switch (step) {
    case DstStep::kAcquire: return 0;
    case DstStep::kWait:
      if (tracks_order()) engine.clock().join(dst_.consumer_side().clock);
      return 0;
    case DstStep::kCommit:
      if (tracks_order()) dst_.producer_side().clock = engine.clock().release();
      dst_.fill(world().now() + spec.math_latency_cycles);
      break;
    case DstStep::kRelease:
      if (!world().options.timing_only) dst_.consumer_side().contents.clear(world().tiles);
      dst_.free(world().now() + spec.sync_cycles);
      break;
  }
  return spec.sync_cycles;
}

Cycle Coprocessor::perform(const BufferStep& step, Engine& engine, Origin origin) const {
  if (engine.unit() == Unit::kPack) {
    step.buffer->push(step.pages, engine.clock(), origin);
  } else {
    step.buffer->pop(step.pages, engine.clock(), origin);
  }
  return world().spec.engines.sync_cycles;
}

}  // namespace attnsim::tensix
