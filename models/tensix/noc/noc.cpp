#include "models/tensix/noc/noc.h"

#include "models/tensix/noc/multicasts.h"

namespace attnsim::tensix {

Noc::Noc(World& world, std::uint32_t index, const std::vector<ChipMemory*>& memories,
         const std::vector<DramChannel*>& dram)
    : world_(world),
      memories_(memories),
      columns_(world.spec.noc.columns),
      rows_(world.spec.noc.rows),
      responders_(columns_ * rows_),
      network_(world.spec.noc, index, world.queue),
      multicasts_(std::make_unique<Multicasts>(*this, index)) {
  const ChipSpec& chip = world.spec;
  for (std::uint32_t core = 0; core < chip.core_count(); ++core) {
    const Node node = chip.node_of(chip.core_at(core));
    responder_at(node) = {.node = node, .memory = core, .most_requests = chip.noc.read_queue_requests};
  }
  for (const std::uint32_t noc : {1 - index, index}) {
    for (std::uint32_t bank = 0; bank < chip.dram.banks; ++bank) {
      const Node node = chip.dram.endpoints.at(noc)[bank];
      responder_at(node) = {.node = node,
                            .memory = memory_of_bank(chip, bank),
                            .dram = dram[bank],
                            .most_requests = chip.dram.queue_requests,
                            .most_bytes = chip.dram.buffer_bytes};
    }
  }
}

Noc::~Noc() = default;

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

void Noc::let_go(Transfer& transfer) {
  if (--transfer.holders > 0) return;
  if (transfer.kind != trace::TransferKind::kRead) {
    transfer.receivers.clear();
    transfer.publication.reset();
  }
  transfers_.give_back(transfer);
}

Exchange& Noc::new_exchange(Piece piece, Node remote) {
  Exchange& exchange = exchanges_.take(*this);
  exchange.reset(piece, responder_at(remote));
  return exchange;
}

[[gnu::flatten]] void Noc::issue_packet(Transfer& transfer) {
  const std::uint32_t bytes = std::min(transfer.bytes - transfer.issued_bytes, world_.spec.noc.packet_bytes);
  const Piece piece = {&transfer, transfer.issued_bytes, bytes};
  transfer.issued_bytes += bytes;
  transfer.interface->take(transfer.slot);
  if (transfer.kind == trace::TransferKind::kMulticast) {
    transfer.unfinished += transfer.receivers.size();
    multicasts_->send(piece);
  } else {
    ++transfer.unfinished;
    new_exchange(piece, transfer.remote.node).request();
  }
}

void Noc::finish_packet(Transfer& transfer) {
  if (--transfer.unfinished == 0 && transfer.issued_bytes >= transfer.bytes && world_.tracing()) trace_end(transfer);
}

[[gnu::noinline]] void Noc::trace_end(const Transfer& transfer) {
  world_.emit({.kind = trace::EventKind::kTransferEnd,
               .actor = transfer.origin.actor,
               .value = static_cast<std::int64_t>(transfer.id)});
}

std::vector<const Transfer*> Noc::in_flight() const {
  std::vector<const Transfer*> transfers = multicasts_->waiting();
  for (const Exchange& exchange : exchanges_.all()) {
    if (exchange.transfer() != nullptr) transfers.push_back(exchange.transfer());
  }
  std::ranges::sort(transfers, {}, &Transfer::id);
  transfers.erase(std::unique(transfers.begin(), transfers.end()), transfers.end());
  return transfers;
}

}  // namespace attnsim::tensix
