// Multicast on one NoC. A packet first reserves a tree of links to all its receivers, and backs off for a random
// time if another multicast holds any of them. Linked packets keep the tree for the next one.
#pragma once

#include <deque>
#include <map>

#include "models/tensix/noc/noc.h"

namespace attnsim::tensix {

class Multicasts {
 public:
  Multicasts(Noc& noc, std::uint32_t noc_index);

  /// Queues a packet. The packets of one core leave in order.
  void send(Piece piece);
  std::vector<const Transfer*> waiting() const;

 private:
  struct Tree {
    std::vector<std::uint32_t> links;
    std::vector<std::uint32_t> receiver_hops;
    std::uint32_t depth = 0;
  };
  struct Sender {
    std::deque<Piece> pieces;
    Tree tree;
    bool active = false;
    bool holds_tree = false;
    std::uint32_t failures = 0;
  };
  struct Claim {
    const Sender* holder = nullptr;
    Cycle until = 0;
  };
  static constexpr Cycle kUntilReleased = kNever;

  Tree tree_for(const Transfer& transfer) const;
  void start_next(Sender& sender);
  void reserve(Sender& sender);
  void back_off(Sender& sender);
  void transmit(Sender& sender);
  void release(Sender& sender);

  Noc& noc_;
  World& world_;
  Random random_;
  std::map<MemoryId, Sender> senders_;
  std::vector<Claim> claims_;    ///< Who holds each link.
  std::vector<Sender*> parked_;  ///< Senders that wait for a tree whose holder is idle. They retry at its release.
};

}  // namespace attnsim::tensix
