#include "models/tensix/noc/multicasts.h"

#include <cmath>
#include <utility>

namespace attnsim::tensix {

Multicasts::Multicasts(Noc& noc, std::uint32_t noc_index)
    : noc_(noc),
      world_(noc.world_),
      random_(2 * noc.world_.options.jitter_seed + noc_index),
      claims_(noc.network_.link_count()) {}

/// The tree runs to the first corner as a unicast would, then along the rectangle's first edge, and from there across.
Multicasts::Tree Multicasts::tree_for(const Transfer& transfer) const {
  const Network& network = noc_.network_;
  Tree tree;
  std::map<std::uint32_t, std::uint32_t> hops_to;
  const auto walk = [&](Node at, Port axis, Node goal, std::uint32_t hops, auto at_each) {
    const auto position = axis == Port::kAlongX ? &Node::x : &Node::y;
    for (at_each(at, hops); at.*position != goal.*position; at_each(at, ++hops)) {
      tree.links.push_back(network.link_of(at, axis));
      at = network.neighbour(at, axis);
    }
    return std::pair(at, hops);
  };
  const auto pass = [](Node /*at*/, std::uint32_t /*hops*/) {};
  const auto deliver = [&](Node at, std::uint32_t hops) {
    hops_to[network.link_of(at, Port::kEject)] = hops;
    tree.depth = std::max(tree.depth, hops);
  };

  tree.links.push_back(network.link_of(transfer.local.node, Port::kInject));
  const auto turn = walk(transfer.local.node, network.first_axis(), transfer.remote.node, 0, pass);
  const auto corner = walk(turn.first, network.second_axis(), transfer.remote.node, turn.second, pass);
  walk(corner.first, network.first_axis(), transfer.last_corner, corner.second,
       [&](Node at, std::uint32_t hops) { walk(at, network.second_axis(), transfer.last_corner, hops, deliver); });
  for (const Endpoint& receiver : transfer.receivers) {
    tree.links.push_back(network.link_of(receiver.node, Port::kEject));
    tree.receiver_hops.push_back(hops_to.at(tree.links.back()));
  }
  std::ranges::sort(tree.links);
  tree.links.erase(std::unique(tree.links.begin(), tree.links.end()), tree.links.end());
  return tree;
}

[[gnu::noinline]] void Multicasts::send(Piece piece) {
  Sender& sender = senders_[piece.transfer->local.memory];
  ++piece.transfer->holders;
  sender.pieces.push_back(piece);
  if (!sender.active) start_next(sender);
}

void Multicasts::start_next(Sender& sender) {
  sender.active = !sender.pieces.empty();
  if (!sender.active) return;
  Tree tree = tree_for(*sender.pieces.front().transfer);
  if (sender.holds_tree && tree.links != sender.tree.links) release(sender);
  sender.tree = std::move(tree);
  sender.failures = 0;
  sender.holds_tree ? transmit(sender) : reserve(sender);
}

void Multicasts::reserve(Sender& sender) {
  for (const std::uint32_t link : sender.tree.links) {
    const Claim& claim = claims_[link];
    if (claim.holder == &sender || claim.until <= world_.now()) continue;
    return claim.until == kUntilReleased && !claim.holder->active ? parked_.push_back(&sender) : back_off(sender);
  }
  for (const std::uint32_t link : sender.tree.links) claims_[link] = {&sender, kUntilReleased};
  sender.holds_tree = true;
  const auto round_trip = static_cast<Cycle>(sender.tree.depth * world_.spec.noc.multicast_reserve_hop_cycles);
  world_.queue.call(world_.now() + round_trip, [this, &sender] { transmit(sender); });
}

void Multicasts::back_off(Sender& sender) {
  const NocSpec& spec = world_.spec.noc;
  const Cycle window = spec.multicast_backoff_cycles << std::min(sender.failures++, spec.multicast_backoff_doublings);
  world_.queue.call(world_.now() + 1 + random_.below(window), [this, &sender] { reserve(sender); });
}

void Multicasts::transmit(Sender& sender) {
  const NocSpec& spec = world_.spec.noc;
  const Piece& piece = sender.pieces.front();
  const Transfer& transfer = *piece.transfer;
  auto payload = std::make_shared<Payload>();
  MemoryRequest read = {
      .address = transfer.local_address + piece.offset, .bytes = piece.bytes, .payload = payload.get()};
  noc_.memories_[transfer.local.memory]->serve(read);
  transfer.interface->free(transfer.slot);

  const std::uint32_t flits = noc_.network_.flits_for(piece.bytes);
  Cycle sent = world_.now() + static_cast<Cycle>(std::lround(flits * spec.multicast_cycles_per_flit));
  for (const std::uint32_t link : sender.tree.links)
    sent = std::max(sent, noc_.network_.occupy(link, flits, world_.now()));
  for (std::size_t i = 0; i < transfer.receivers.size(); ++i) {
    Exchange& exchange = noc_.new_exchange(piece, transfer.receivers[i].node);
    const Cycle arrival = sent + 2 * spec.edge_cycles + sender.tree.receiver_hops[i] * spec.hop_cycles;
    world_.queue.call(arrival, [&exchange, payload] { exchange.land_write(*payload); });
  }
  world_.queue.call(sent, [this, &sender] {
    Transfer& done = *sender.pieces.front().transfer;
    sender.pieces.pop_front();
    done.interface->count(done.sent_barrier(), done.tag);
    if (!done.linked) release(sender);
    noc_.let_go(done);
    start_next(sender);
  });
}

void Multicasts::release(Sender& sender) {
  // The sender's own next packet can follow the tail at once, but other senders wait until the tail has left the first
  // router. So a sender that keeps sending keeps winning.
  const Cycle clear = world_.now() + world_.spec.noc.edge_cycles + world_.spec.noc.hop_cycles;
  for (const std::uint32_t link : sender.tree.links) claims_[link].until = clear;
  sender.holds_tree = false;
  for (Sender* other : std::exchange(parked_, {})) back_off(*other);
}

std::vector<const Transfer*> Multicasts::waiting() const {
  std::vector<const Transfer*> transfers;
  for (const auto& entry : senders_) {
    for (const Piece& piece : entry.second.pieces) transfers.push_back(piece.transfer);
  }
  return transfers;
}

}  // namespace attnsim::tensix
