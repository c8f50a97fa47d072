#include "models/tensix/compute/coprocessor.h"

#include "models/tensix/compute/tile_io.h"
#include "models/tensix/memory/access_check.h"

namespace attnsim::tensix {
namespace {

/// An operation's name in a trace. It is empty for bookkeeping steps, which traces leave out.
std::string_view work_name(const Operation& operation) {
  if (const auto* matrix = std::get_if<MatrixOp>(&operation)) return name_of(matrix->kind);
  if (const auto* vector = std::get_if<VectorStep>(&operation)) return name_of(vector->op.function);
  if (std::holds_alternative<Unpack>(operation)) return "unpack";
  return std::holds_alternative<Pack>(operation) ? "pack" : "";
}

}  // namespace

Coprocessor::Coprocessor(Core& core)
    : core_(core),
      world_(core.world()),
      engines_{Engine(*this, core.world(), agent_of(core.index(), Unit::kUnpack)),
               Engine(*this, core.world(), agent_of(core.index(), Unit::kMath)),
               Engine(*this, core.world(), agent_of(core.index(), Unit::kPack))},
      datapath_(world_, core.l1().bytes) {}

void Coprocessor::reset() {
  const std::uint32_t sections = config_.dst_full_sync ? 1 : 2;
  dst_slots_ = world().spec.engines.dst_tiles / (config_.fp32_dst ? 2 : 1) / sections;
  readiness_.reset(sections);
  src_a_.reset(2);
  src_b_.reset(2);
  dst_.reset(sections);
  datapath_.reset(sections, config_.fp32_dst);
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

void Coprocessor::wake_engines(EventQueue& queue) {
#pragma GCC unroll 3
  for (Engine& engine : engines_) engine.wake(readiness_, queue);
}

void Coprocessor::announce_if_idle() const {
  if (idle()) core_.exit_sleepers.poke();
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

[[gnu::noinline]] void Coprocessor::check(const StoredTile& stored, AccessKind kind, const Clock& clock,
                                          trace::SiteId site) const {
  if (!stored.checked) return;
  const Access access = {.kind = kind,
                         .granted = stored.granted,
                         .is_beside_grant = stored.is_beside_grant,
                         .stamp = Stamp::of(clock),
                         .site = site};
  for_each_run(stored, core_.l1().size(), [&](std::uint64_t address, std::uint32_t /*offset*/, std::uint32_t size) {
    check_order(world_, core_.l1(), {address, address + size}, access, clock);
  });
}

void Coprocessor::perform(const Unpack& step, Engine& engine, Origin origin) {
  if (!world_.timing_only) datapath_.add(step, origin);
  if (!tracks_order()) return;
  const auto fill = [&](const StoredTile& stored, Handover<Clock>& banks) {
    if (!stored) return;
    check(stored, AccessKind::kRead, engine.clock(), origin.site);
    banks.producer_side() = engine.clock();
    banks.fill();
  };
  fill(step.src_a, src_a_);
  fill(step.src_b, src_b_);
  engine.clock().advance();
}

void Coprocessor::perform(const MatrixOp& step, Engine& engine, Origin origin) {
  if (!world_.timing_only) datapath_.add(step, origin);
  if (!tracks_order()) return;
  engine.clock().join(src_a_.consumer_side());
  if (step.uses_b()) engine.clock().join(src_b_.consumer_side());
  if (!step.keeps_a) src_a_.free();
  if (step.frees_b()) src_b_.free();
}

void Coprocessor::perform(const VectorStep& step, Engine& /*engine*/, Origin origin) {
  if (!world_.timing_only) datapath_.add(step, origin);
}

void Coprocessor::perform(const Pack& step, Engine& engine, Origin origin) {
  ChipMemory& l1 = core_.l1();
  if (tracks_order()) check(step.target, AccessKind::kWrite, engine.clock(), origin.site);
  world_.timing_only ? skip_pack(l1.bytes, l1.size(), step.target) : datapath_.add(step, origin);
  l1.changed();
}

void Coprocessor::perform(DstStep step, Engine& engine, Origin origin) {
  if (!world_.timing_only) datapath_.add(step, origin);
  if (!tracks_order()) return;
  switch (step) {
    case DstStep::kAcquire: return;
    case DstStep::kWait: return engine.clock().join(dst_.consumer_side());
    case DstStep::kCommit: dst_.producer_side() = engine.clock().release(); return dst_.fill();
    case DstStep::kRelease: return dst_.free();
  }
}

void Coprocessor::perform(const BufferStep& step, Engine& engine, Origin origin) const {
  CircularBuffer& buffer = *core_.buffer(step.buffer);
  engine.unit() == Unit::kPack ? buffer.push(step.pages, engine.clock(), origin)
                               : buffer.pop(step.pages, engine.clock(), origin);
}

}  // namespace attnsim::tensix
