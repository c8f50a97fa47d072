#include "models/tensix/compute/datapath.h"

#include <fmt/core.h>

#include "models/tensix/compute/tile_io.h"

namespace attnsim::tensix {

void Datapath::reset(std::uint32_t dst_sections, bool fp32_dst) {
  catch_up();
  fp32_dst_ = fp32_dst;
  src_a_.reset(2);
  src_b_.reset(2);
  dst_.reset(dst_sections);
}

void Datapath::make_room() {
  if (backlog_.size() == kBatchEntries) catch_up();
}

void Datapath::claim(const StoredTile& stored) { l1_.claims.add(stored.address, stored.extent(), *this); }

[[gnu::noinline, gnu::flatten]] void Datapath::add(const Load& load, Origin origin) {
  make_room();
  const Slice source = load.tile.is_plain() ? l1_.slice_at(load.tile.address, load.tile.extent()) : Slice{};
  if (source.content != nullptr) {
    backlog_.emplace_back(KeptLoad{source, load});
  } else {
    backlog_.emplace_back(ClaimedLoad{load, origin});
    claim(load.tile);
  }
}

void Datapath::add(const Unpack& step, Origin origin) {
  if (step.src_a) add(Load{step.src_a, false, step.transpose_a, Broadcast::kNone, step.swap_faces_a}, origin);
  if (step.src_b) add(Load{step.src_b, true, false, step.broadcast_b}, origin);
}

void Datapath::add(const MatrixOp& step, Origin origin) {
  make_room();
  backlog_.emplace_back(Dated<MatrixOp>{step, origin, world_.next_moment()});
}

void Datapath::add(const VectorStep& step, Origin origin) {
  make_room();
  backlog_.emplace_back(Dated<VectorStep>{step, origin, world_.next_moment()});
}

void Datapath::add(const Pack& step, Origin origin) {
  make_room();
  backlog_.emplace_back(Dated<Pack>{step, origin, world_.next_moment()});
  claim(step.target);
}

void Datapath::add(DstStep step, Origin /*origin*/) {
  if (step != DstStep::kCommit && step != DstStep::kRelease) return;
  make_room();
  backlog_.emplace_back(step);
}

[[gnu::noinline]] void Datapath::catch_up() {
  l1_.claims.clear();
  for (const Entry& entry : backlog_) std::visit([this](const auto& work) { carry_out(work); }, entry);
  backlog_.clear();
}

void Datapath::note_undefined(const StoredTile& stored, Origin origin, bool accumulates) {
  if (std::ranges::find(undefined_sites_, origin.site) != undefined_sites_.end()) return;
  const std::optional<std::uint64_t> address = l1_.first_undefined(stored.address, stored.extent());
  if (!address) return;
  undefined_sites_.push_back(origin.site);
  world_.suspects.undefined_operands.push_back({origin, *address, accumulates});
}

void Datapath::carry_out(const ClaimedLoad& claimed) {
  Tile& tile = world_.tiles.take();
  unpack_tile(l1_, world_.spec.l1_bytes, claimed.load.tile, tile);
  if (claimed.load.tile.checked && tile.has_undefined()) note_undefined(claimed.load.tile, claimed.origin, false);
  fill_bank(claimed.load, tile);
}

void Datapath::carry_out(const KeptLoad& kept) {
  Tile& tile = world_.tiles.take();
  unpack_tile(kept.source, kept.load.tile.format(), tile);
  fill_bank(kept.load, tile);
}

void Datapath::fill_bank(const Load& load, Tile& tile) {
  if (load.tile.data == DataFormat::kFp32) truncate_to_tf32(tile);
  if (load.transposes) transpose(tile);
  if (load.swaps_faces) swap_faces(tile);
  if (load.broadcast != Broadcast::kNone) broadcast(load.broadcast, tile);
  const bool fills_all_rows = load.transposes || load.swaps_faces || load.broadcast > Broadcast::kColumn;
  Handover<SrcBank>& banks = load.to_src_b ? src_b_ : src_a_;
  banks.producer_side() = {&tile, fills_all_rows ? kTileSide : load.tile.rows};
  banks.fill();
}

template <typename Step, typename Test>
bool Datapath::finish_result(Tile& result, std::uint32_t rows, std::string_view operation, const Dated<Step>& dated,
                             Test had_finite_operands) {
  if (settle_in_dst(result, rows, fp32_dst_)) return true;
  const Finiteness worst = finiteness_of(result, rows);
  if (worst == Finiteness::kNan) world_.suspects.nan.offer(dated.origin, dated.moment, operation);
  if (worst == Finiteness::kInfinite && had_finite_operands())
    world_.suspects.infinities[dated.origin.site].offer(dated.origin, dated.moment, operation);
  return worst == Finiteness::kFinite;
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
    case MatrixOp::Kind::kReduce:
      reduce(step.pool, step.axis, *a.tile, *b.tile, step.rows, fresh, result);
      section.note_reduction();
      break;
    case MatrixOp::Kind::kElementwise:
      rows = fresh ? std::max(a.rows, b.rows) : kTileSide;
      elementwise(step.binary, *a.tile, *b.tile, step.fidelity, step.accumulate, result, rows);
      break;
  }
  const bool finite = finish_result(result, std::max<std::uint32_t>(rows, step.rows), name_of(step.kind), dated, [&] {
    const auto is_finite = [](SrcBank bank) { return finiteness_of(*bank.tile, bank.rows) == Finiteness::kFinite; };
    return section.is_finite(step.slot) && is_finite(a) && (!step.uses_b() || is_finite(b));
  });
  section.set_finite(step.slot, finite);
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
  const VectorFunction function = step.op.function;
  const bool second_is_blank = function >= VectorFunction::kMax && section.is_clear(step.second);
  if ((function != VectorFunction::kFill && section.is_clear(step.first)) || second_is_blank) {
    world_.suspects.note(Oddity::kBlankOperand, dated.origin, dated.moment.cycle, [&] {
      return fmt::format("runs {} on Dst slot {}", name_of(function), second_is_blank ? step.second : step.first);
    });
  }
  Tile& result = section.at(step.result, world_.tiles);
  apply(step.op, section.at(step.first, world_.tiles), section.at(step.second, world_.tiles), result);
  section.set_finite(step.result, finish_result(result, step.op.rows, name_of(function), dated, [&] {
                       return function != VectorFunction::kFill && section.is_finite(step.first) &&
                              section.is_finite(step.second);
                     }));
}

void Datapath::carry_out(const Dated<Pack>& dated) {
  const Pack& step = dated.step;
  DstSection& section = dst_.consumer_side();
  const auto note = [&](Oddity oddity) {
    world_.suspects.note(oddity, dated.origin, dated.moment.cycle,
                         [&] { return fmt::format("packs Dst slot {}", step.slot); });
  };
  if (section.is_clear(step.slot)) note(Oddity::kBlankPack);
  if (step.keep_only && !section.holds_reduction()) note(Oddity::kMaskedPack);
  if (step.accumulate && step.target.checked) note_undefined(step.target, dated.origin, true);
  pack_tile(l1_, world_.spec.l1_bytes, step, section.at(step.slot, world_.tiles));
}

void Datapath::carry_out(DstStep step) {
  if (step == DstStep::kCommit) return dst_.fill();
  dst_.consumer_side().clear(world_.tiles);
  dst_.free();
}

}  // namespace attnsim::tensix
