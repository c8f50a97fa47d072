#include "models/tensix/noc/noc.h"

#include "models/tensix/noc/exchange.h"
#include "models/tensix/noc/multicasts.h"

namespace attnsim::tensix {

Noc::Noc(World& world, std::uint32_t index, std::vector<DramChannel>& dram, MemoryPort& port)
    : world_(world),
      dram_(dram),
      port_(port),
      network_(world.spec.noc, index, world.queue),
      memories_(world.spec.noc.columns * world.spec.noc.rows),
      responders_(memories_.size()),
      multicasts_(std::make_unique<Multicasts>(*this, index)) {
  const ChipSpec& chip = world.spec;
  const auto attach = [&](Node node, MemoryId memory) { memories_[node.y * chip.noc.columns + node.x] = memory; };
  for (std::uint32_t core = 0; core < chip.core_count(); ++core) attach(chip.node_of(chip.core_at(core)), core);
  for (const std::uint32_t noc : {1 - index, index}) {
    for (std::uint32_t bank = 0; bank < chip.dram.banks; ++bank) {
      attach(chip.dram.endpoints.at(noc)[bank], memory_of_bank(chip, bank));
    }
  }
}

Noc::~Noc() = default;

std::optional<MemoryId> Noc::memory_at(Node node) const {
  const NocSpec& spec = world_.spec.noc;
  return node.x < spec.columns && node.y < spec.rows ? memories_[node.y * spec.columns + node.x] : std::nullopt;
}

std::vector<Endpoint> Noc::cores_between(Node first, Node last) const {
  std::vector<Endpoint> cores;
  for (Node row = first;; row = network_.neighbour(row, Port::kAlongY)) {
    for (Node node = row;; node = network_.neighbour(node, Port::kAlongX)) {
      const std::optional<MemoryId> memory = memory_at(node);
      if (memory && *memory < world_.spec.core_count()) cores.push_back({node, *memory});
      if (node.x == last.x) break;
    }
    if (row.y == last.y) return cores;
  }
}

DramChannel* Noc::dram_of(MemoryId memory) {
  return memory < world_.spec.core_count() ? nullptr : &dram_[memory - world_.spec.core_count()];
}

Exchange& Noc::new_exchange(Piece piece, Endpoint remote) {
  if (spare_exchanges_.empty())
    spare_exchanges_.push_back(exchanges_.emplace_back(std::make_unique<Exchange>(*this)).get());
  Exchange& exchange = *spare_exchanges_.back();
  spare_exchanges_.pop_back();
  exchange.reset(std::move(piece), remote);
  return exchange;
}

void Noc::issue_packet(const std::shared_ptr<Transfer>& transfer) {
  const std::uint32_t bytes = std::min(transfer->bytes - transfer->issued_bytes, world_.spec.noc.packet_bytes);
  Piece piece = {transfer, transfer->issued_bytes, bytes};
  transfer->issued_bytes += bytes;
  transfer->interface->take(transfer->slot);
  if (transfer->kind == trace::TransferKind::kMulticast) {
    transfer->unfinished += transfer->receivers.size();
    multicasts_->send(std::move(piece));
  } else {
    ++transfer->unfinished;
    new_exchange(std::move(piece), transfer->remote).request();
  }
}

void Noc::finish_packet(Transfer& transfer) {
  if (--transfer.unfinished > 0 || transfer.issued_bytes < transfer.bytes || !world_.tracing()) return;
  world_.emit({.kind = trace::EventKind::kTransferEnd,
               .actor = transfer.origin.actor,
               .value = static_cast<std::int64_t>(transfer.id)});
}

std::vector<const Transfer*> Noc::in_flight() const {
  std::vector<const Transfer*> transfers = multicasts_->waiting();
  for (const auto& exchange : exchanges_) {
    if (exchange->transfer() != nullptr) transfers.push_back(exchange->transfer());
  }
  std::ranges::sort(transfers, {}, &Transfer::id);
  transfers.erase(std::unique(transfers.begin(), transfers.end()), transfers.end());
  return transfers;
}

}  // namespace attnsim::tensix
