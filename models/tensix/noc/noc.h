// One NoC as its users see it: reads, writes, atomics and multicasts between memories.
#pragma once

#include <deque>

#include "models/tensix/noc/dram_channel.h"
#include "models/tensix/noc/interface.h"
#include "models/tensix/noc/network.h"

namespace attnsim::tensix {

class Exchange;
class Multicasts;

class Noc {
 public:
  Noc(World& world, std::uint32_t index, std::vector<DramChannel>& dram, MemoryPort& port);
  ~Noc();

  /// The memory at a node, if there is one.
  std::optional<MemoryId> memory_at(Node node) const;
  /// The Tensix cores of a rectangle, which runs from `first` to `last` in this NoC's direction and may wrap.
  std::vector<Endpoint> cores_between(Node first, Node last) const;

  /// Sends the transfer's next packet. Its command slot must be free.
  void issue_packet(const std::shared_ptr<Transfer>& transfer);

  const Network& network() const { return network_; }
  /// The transfers that have started and not finished, oldest first.
  std::vector<const Transfer*> in_flight() const;

 private:
  friend class Exchange;
  friend class Multicasts;

  /// A node's queue of read requests. Those that do not fit stay in the network and block it.
  struct Responder {
    std::uint32_t requests = 0;
    std::uint64_t bytes = 0;
    Cycle next_start = 0;  ///< Of a core: when it can begin on another.
    std::deque<Exchange*> blocked;
  };

  Exchange& new_exchange(Piece piece, Endpoint remote);
  DramChannel* dram_of(MemoryId memory);
  Responder& responder_at(Node node) { return responders_[node.y * world_.spec.noc.columns + node.x]; }
  void finish_packet(Transfer& transfer);

  World& world_;
  std::vector<DramChannel>& dram_;
  MemoryPort& port_;
  Network network_;
  std::vector<std::optional<MemoryId>> memories_;
  std::vector<Responder> responders_;
  std::vector<std::unique_ptr<Exchange>> exchanges_;
  std::vector<Exchange*> spare_exchanges_;
  std::unique_ptr<Multicasts> multicasts_;
};

}  // namespace attnsim::tensix
