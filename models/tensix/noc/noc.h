// One NoC as its users see it: reads, writes, atomics and multicasts between memories.
#pragma once

#include "models/tensix/noc/exchange.h"
#include "models/tensix/noc/responder.h"

namespace attnsim::tensix {

class Multicasts;

class Noc {
 public:
  Noc(World& world, std::uint32_t index, const std::vector<ChipMemory*>& memories,
      const std::vector<DramChannel*>& dram);
  ~Noc();

  /// The memory at a node, if there is one.
  std::optional<MemoryId> memory_at(Node node) const {
    return node.x < columns_ && node.y < rows_ ? responders_[node.y * columns_ + node.x].memory : std::nullopt;
  }
  /// The Tensix cores of a rectangle, which runs from `first` to `last` in this NoC's direction and may wrap.
  std::vector<Endpoint> cores_between(Node first, Node last) const;

  /// Returns a recycled transfer, which the caller must fill in and holds until `let_go`.
  Transfer& new_transfer() {
    Transfer& transfer = transfers_.take();
    transfer.issued_bytes = 0;
    transfer.holders = 1;
    return transfer;
  }
  void let_go(Transfer& transfer);
  /// Sends the transfer's next packet. Its command slot must be free.
  void issue_packet(Transfer& transfer);

  const Network& network() const { return network_; }
  /// The transfers that have started and not finished, oldest first.
  std::vector<const Transfer*> in_flight() const;

 private:
  friend class Exchange;
  friend class Multicasts;

  Exchange& new_exchange(Piece piece, Node remote);
  Responder& responder_at(Node node) { return responders_[node.y * columns_ + node.x]; }
  void finish_packet(Transfer& transfer);
  void trace_end(const Transfer& transfer);

  World& world_;
  const std::vector<ChipMemory*>& memories_;
  std::uint32_t columns_;
  std::uint32_t rows_;
  std::vector<Responder> responders_;
  Network network_;
  Recycler<Transfer> transfers_;
  Recycler<Exchange> exchanges_;
  std::unique_ptr<Multicasts> multicasts_;
};

}  // namespace attnsim::tensix
