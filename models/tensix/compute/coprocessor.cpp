#include "models/tensix/compute/coprocessor.h"

#include "models/tensix/compute/tile_io.h"

namespace attnsim::tensix {
namespace {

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

}  // namespace

Coprocessor::Coprocessor(Core& core)
    : engines_{Engine(*this, readiness_, core.world(), agent_of(core.index(), Unit::kUnpack)),
               Engine(*this, readiness_, core.world(), agent_of(core.index(), Unit::kMath)),
               Engine(*this, readiness_, core.world(), agent_of(core.index(), Unit::kPack))},
      core_(core),
      world_(core.world()) {}

void Coprocessor::reset() {
  const std::uint32_t sections = config_.dst_full_sync ? 1 : 2;
  dst_slots_ = world().spec.engines.dst_tiles / (config_.fp32_dst ? 2 : 1) / sections;
  readiness_.reset(sections);
  src_a_.reset(2);
  src_b_.reset(2);
  dst_.reset(sections);
  mailboxes_ = {};
}

bool Coprocessor::idle() const {
  return engines_[2].next() == nullptr && engines_[1].next() == nullptr && engines_[0].next() == nullptr;
}

void Coprocessor::take_time(const Timing& timing, Cycle now) {
  readiness_.hand_on(timing.hands_on[0], now + timing.hands_on_after);
  readiness_.hand_on(timing.hands_on[1], now + timing.hands_on_after);
  unit_cycles_[timing.needs[0] == Need::kVectorUnit ? 1 : 0] += timing.arithmetic;
  const Cycle counted_until = std::max(math_busy_until_, now);
  math_busy_until_ = std::max(counted_until, now + timing.arithmetic);
  either_cycles_ += math_busy_until_ - counted_until;
}

void Coprocessor::wake_engines() {
#pragma GCC unroll 3
  for (Engine& engine : engines_) engine.wake();
  if (idle()) core_.exit_sleepers.poke();
}

void Coprocessor::warm_up() const {
  prefetch_for_later(
      this, reinterpret_cast<const char*>(world_.timing_only ? static_cast<const void*>(&src_a_) : &mailboxes_) -
                reinterpret_cast<const char*>(this));
  for (const Engine& engine : engines_) engine.warm_up();
}

std::pair<std::string, Unit> Coprocessor::describe_wait(Needs needs) {
  switch (needs[0]) {
    case Need::kFullSrcA: return {"a tile from the unpacker", Unit::kUnpack};
    case Need::kFreeDst: return {"a Dst section from tile_regs_release", Unit::kPack};
    case Need::kFullDst: return {"a Dst section from tile_regs_commit", Unit::kMath};
    default: return {"a free Src bank", Unit::kMath};
  }
}

void Coprocessor::execute(Engine& engine, const Operation& operation, const Engine::Queued& queued, Origin origin) {
  std::visit([&](const auto& step) { perform(step, engine, origin); }, operation);
  if (world().tracing()) trace_work(engine, operation, queued);
}

[[gnu::noinline]] void Coprocessor::trace_work(const Engine& engine, const Operation& operation,
                                               const Engine::Queued& queued) const {
  const std::string_view name = work_name(operation);
  if (name.empty()) return;
  world().emit({.kind = trace::EventKind::kWork,
                .actor = engine.clock().owner(),
                .site = queued.site,
                .other = world().names.label_of_constant(name),
                .amount = queued.timing.busy});
}

[[gnu::noinline]] void Coprocessor::perform(const Unpack& step, Engine& engine, Origin origin) {
  const auto load = [&](const StoredTile& stored, SrcBank& bank) {
    bank = {world().timing_only ? nullptr : &world().tiles.take(), stored.rows};
    unpack_tile(core_, stored, engine.clock(), origin.site, bank.tile);
    return bank.tile != nullptr;
  };
  if (SrcBank& bank = src_a_.producer_side().contents; step.src_a && load(step.src_a, bank) && step.transpose_a) {
    transpose(*bank.tile);
    bank.rows = kTileSide;
  }
  if (SrcBank& bank = src_b_.producer_side().contents; step.src_b && load(step.src_b, bank)) {
    broadcast(step.broadcast_b, *bank.tile);
    if (step.broadcast_b > Broadcast::kColumn) bank.rows = kTileSide;
  }
  if (tracks_order()) {
    if (step.src_a) src_a_.producer_side().clock = engine.clock();
    if (step.src_b) src_b_.producer_side().clock = engine.clock();
    engine.clock().advance();
  }
  if (step.src_a) src_a_.fill();
  if (step.src_b) src_b_.fill();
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
  if (step.frees_b()) pool.give_back(*b.tile);
}

void Coprocessor::finish_result(Tile& result, std::uint32_t rows, std::string_view operation, Origin origin) const {
  if (settle_in_dst(result, rows, config_.fp32_dst) && !world().first_nan)
    world().first_nan = Suspect{origin, world().now(), std::string(operation)};
}

void Coprocessor::perform(const MatrixOp& step, Engine& engine, Origin origin) {
  if (tracks_order()) engine.clock().join(src_a_.consumer_side().clock);
  if (tracks_order() && step.uses_b()) engine.clock().join(src_b_.consumer_side().clock);
  if (!world().timing_only) multiply_or_move(step, origin);
  if (!step.keeps_a) src_a_.free();
  if (step.frees_b()) src_b_.free();
}

[[gnu::noinline]] void Coprocessor::perform(const VectorStep& step, Engine& engine, Origin origin) {
  if (world().timing_only) return;
  DstSection& section = (engine.unit() == Unit::kPack ? dst_.consumer_side() : dst_.producer_side()).contents;
  Tile& result = section.at(step.result, world().tiles);
  apply(step.op, section.at(step.first, world().tiles), section.at(step.second, world().tiles), result);
  finish_result(result, step.op.rows, name_of(step.op.function), origin);
}

void Coprocessor::perform(const Pack& step, Engine& engine, Origin origin) {
  const Tile* tile = world().timing_only ? nullptr : &dst_.consumer_side().contents.at(step.slot, world().tiles);
  pack_tile(core_, step, engine.clock(), origin.site, tile);
}

void Coprocessor::perform(DstStep step, Engine& engine, Origin /*origin*/) {
  switch (step) {
    case DstStep::kAcquire: return;
    case DstStep::kWait:
      if (tracks_order()) engine.clock().join(dst_.consumer_side().clock);
      return;
    case DstStep::kCommit:
      if (tracks_order()) dst_.producer_side().clock = engine.clock().release();
      return dst_.fill();
    case DstStep::kRelease:
      if (!world().timing_only) dst_.consumer_side().contents.clear(world().tiles);
      return dst_.free();
  }
}

void Coprocessor::perform(const BufferStep& step, Engine& engine, Origin origin) const {
  CircularBuffer& buffer = *core_.buffer(step.buffer);
  engine.unit() == Unit::kPack ? buffer.push(step.pages, engine.clock(), origin)
                               : buffer.pop(step.pages, engine.clock(), origin);
}

}  // namespace attnsim::tensix
