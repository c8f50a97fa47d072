#include "models/tensix/compute/datapath.h"

#include "models/tensix/compute/tile_io.h"

namespace attnsim::tensix {
namespace {

/// Longer batches gain no more than their own entries cost.
constexpr std::size_t kLongestBacklog = 768;

}  // namespace

void Datapath::reset(std::uint32_t dst_sections, bool fp32_dst) {
  catch_up();
  fp32_dst_ = fp32_dst;
  src_a_.reset(2);
  src_b_.reset(2);
  dst_.reset(dst_sections);
}

template <typename Kind>
Kind& Datapath::new_entry() {
  if (backlog_.size() == kLongestBacklog) catch_up();
  constexpr std::size_t kAhead = 8;
  prefetch_for_later(backlog_.data() + std::min(backlog_.size() + kAhead, backlog_.capacity()), sizeof(Entry));
  return *std::get_if<Kind>(&backlog_.emplace_back(std::in_place_type<Kind>));
}

void Datapath::claim(const StoredTile& stored) { l1_.claims.add(stored.address, stored.extent(), *this); }

Slice Datapath::source_of(const StoredTile& stored) {
  if (!stored) return {};
  const Slice source = stored.is_plain() ? l1_.slice_at(stored.address, stored.extent()) : Slice{};
  if (source.content == nullptr) claim(stored);
  return source;
}

void Datapath::add(const Unpack& step, Origin /*origin*/) {
  Load& load = new_entry<Load>();
  load = {step, {source_of(step.src_a), source_of(step.src_b)}};
}

void Datapath::add(const MatrixOp& step, Origin origin) {
  new_entry<Dated<MatrixOp>>() = {step, origin, world_.now(), ++world_.results};
}

void Datapath::add(const VectorStep& step, Origin origin) {
  new_entry<Dated<VectorStep>>() = {step, origin, world_.now(), ++world_.results};
}

void Datapath::add(const Pack& step, Origin /*origin*/) {
  new_entry<Pack>() = step;
  claim(step.target);
}

void Datapath::add(DstStep step, Origin /*origin*/) {
  if (step == DstStep::kCommit || step == DstStep::kRelease) new_entry<DstStep>() = step;
}

[[gnu::noinline]] void Datapath::catch_up() {
  l1_.claims.clear();
  for (const Entry& entry : backlog_) std::visit([this](const auto& each) { carry_out(each); }, entry);
  backlog_.clear();
}

SrcBank Datapath::unpack(const StoredTile& stored, Slice source) {
  Tile& tile = world_.tiles.take();
  source.content != nullptr ? unpack_tile(source, stored.format(), tile)
                            : unpack_tile(l1_, world_.spec.l1_bytes, stored, tile);
  if (stored.data == DataFormat::kFp32) truncate_to_tf32(tile);
  return {&tile, stored.rows};
}

void Datapath::carry_out(const Load& load) {
  const Unpack& step = load.step;
  if (step.src_a) {
    SrcBank& bank = src_a_.producer_side() = unpack(step.src_a, load.sources[0]);
    if (step.transpose_a) {
      transpose(*bank.tile);
      bank.rows = kTileSide;
    }
    src_a_.fill();
  }
  if (step.src_b) {
    SrcBank& bank = src_b_.producer_side() = unpack(step.src_b, load.sources[1]);
    broadcast(step.broadcast_b, *bank.tile);
    if (step.broadcast_b > Broadcast::kColumn) bank.rows = kTileSide;
    src_b_.fill();
  }
}

template <typename Step>
void Datapath::finish_result(Tile& result, std::uint32_t rows, std::string_view operation, const Dated<Step>& dated) {
  if (!settle_in_dst(result, rows, fp32_dst_) || dated.serial > world_.first_nan_result) return;
  world_.first_nan = Suspect{dated.origin, dated.cycle, std::string(operation)};
  world_.first_nan_result = dated.serial;
}

void Datapath::carry_out(const Dated<MatrixOp>& dated) {
  const MatrixOp& step = dated.step;
  const SrcBank a = src_a_.consumer_side();
  const SrcBank b = src_b_.consumer_side();
  DstSection& section = dst_.producer_side();
  const bool fresh = section.is_clear(step.slot);
  Tile& result = section.at(step.slot, world_.tiles);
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
  finish_result(result, std::max<std::uint32_t>(rows, step.rows), name_of(step.kind), dated);
  if (!step.keeps_a) {
    world_.tiles.give_back(*a.tile);
    src_a_.free();
  }
  if (step.frees_b()) {
    world_.tiles.give_back(*b.tile);
    src_b_.free();
  }
}

void Datapath::carry_out(const Dated<VectorStep>& dated) {
  const VectorStep& step = dated.step;
  DstSection& section = unit_of(dated.origin.actor) == Unit::kTrisc2 ? dst_.consumer_side() : dst_.producer_side();
  Tile& result = section.at(step.result, world_.tiles);
  apply(step.op, section.at(step.first, world_.tiles), section.at(step.second, world_.tiles), result);
  finish_result(result, step.op.rows, name_of(step.op.function), dated);
}

void Datapath::carry_out(const Pack& step) {
  pack_tile(l1_, world_.spec.l1_bytes, step, dst_.consumer_side().at(step.slot, world_.tiles));
}

void Datapath::carry_out(DstStep step) {
  if (step == DstStep::kCommit) return dst_.fill();
  dst_.consumer_side().clear(world_.tiles);
  dst_.free();
}

}  // namespace attnsim::tensix
