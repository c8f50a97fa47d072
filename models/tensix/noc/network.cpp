#include "models/tensix/noc/network.h"

#include <algorithm>
#include <utility>

#include "models/common/arithmetic.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint32_t kPorts = 4;
/// Packets change to a second set of channels where a ring wraps, so that a full ring cannot deadlock.
constexpr std::uint32_t kPastDateline = 8;

}  // namespace

[[gnu::flatten]] void Packet::run() { network_->step(*this); }

Network::Network(const NocSpec& spec, std::uint32_t index, EventQueue& queue)
    : spec_(spec),
      index_(index),
      queue_(queue),
      links_(spec.columns * spec.rows * kPorts),
      channels_(links_.size() * kChannelsPerLink) {}

std::uint32_t Network::flits_for(std::uint32_t payload_bytes) const {
  return 1 + ceil_div(payload_bytes, spec_.flit_bytes);
}

Node Network::neighbour(Node node, Port port) const {
  std::uint32_t& position = port == Port::kAlongX ? node.x : node.y;
  const std::uint32_t size = port == Port::kAlongX ? spec_.columns : spec_.rows;
  if (index_ == 0) {
    position = position + 1 == size ? 0 : position + 1;
  } else {
    position = position == 0 ? size - 1 : position - 1;
  }
  return node;
}

std::uint32_t Network::link_of(Node node, Port port) const {
  return (node.y * spec_.columns + node.x) * kPorts + static_cast<std::uint32_t>(port);
}

Cycle Network::latency(std::uint32_t channel) const {
  const auto port = static_cast<Port>(channel / kChannelsPerLink % kPorts);
  return port == Port::kInject || port == Port::kEject ? spec_.edge_cycles : spec_.hop_cycles;
}

void Network::route(Packet& packet) const {
  const auto channel_at = [&](Node at, Port port) { return link_of(at, port) * kChannelsPerLink + packet.channel; };
  packet.path_.resize(std::max<std::size_t>(packet.path_.size(), spec_.columns + spec_.rows));
  Packet::Hop* hop = packet.path_.data();
  Node at = packet.source;
  hop++->channel = channel_at(at, Port::kInject);
  const auto walk = [&](Port axis, std::uint32_t& position, std::uint32_t goal, std::uint32_t size) {
    const std::uint32_t last = index_ == 0 ? size - 1 : 0;
    for (std::uint32_t dateline = 0; position != goal;) {
      if (position == last) dateline = kPastDateline;
      hop++->channel = channel_at(at, axis) | dateline;
      position = position == last ? size - 1 - last : position + (index_ == 0 ? 1 : -1);
    }
  };
  if (index_ != 0) walk(Port::kAlongY, at.y, packet.target.y, spec_.rows);
  walk(Port::kAlongX, at.x, packet.target.x, spec_.columns);
  walk(Port::kAlongY, at.y, packet.target.y, spec_.rows);
  hop++->channel = channel_at(at, Port::kEject);
  packet.hops_ = hop - packet.path_.data();
}

void Network::send(Packet& packet) {
  packet.network_ = this;
  packet.granted_ = 0;
  packet.released_ = 0;
  packet.tail_ = 0;
  route(packet);
  request_link(packet);
}

void Network::enqueue(Gate& gate, Packet& packet) {
  packet.next_waiting_ = nullptr;
  (gate.first == nullptr ? gate.first : gate.last->next_waiting_) = &packet;
  gate.last = &packet;
}

void Network::admit(Gate& gate) {
  if (gate.first == nullptr || gate.free_at == Gate::kHeld) return;
  Packet& packet = *gate.first;
  gate.first = packet.next_waiting_;
  queue_.schedule(packet, std::exchange(gate.free_at, Gate::kHeld));
}

void Network::admit(Channel& channel) {
  if (channel.buffered < spec_.buffer_flits) admit(channel.entry);
}

/// A packet is woken in three states: its head has reached a buffer; it has come to the front of that buffer; or it
/// has been given the next link.
void Network::step(Packet& packet) {
  using enum Packet::State;
  if (packet.state_ == kAwaitingLink) return cross_link(packet);
  if (packet.state_ == kOnLink) {
    Gate& front = channels_[packet.path_[packet.granted_ - 1].channel].front;
    if (!front.is_open(queue_.now())) {
      packet.state_ = kAwaitingFront;
      enqueue(front, packet);
      return admit(front);
    }
    front.free_at = Gate::kHeld;
  }
  if (packet.granted_ == packet.hops_) return packet.on_arrival();
  request_link(packet);
}

void Network::request_link(Packet& packet) {
  std::uint32_t& id = packet.path_[packet.granted_].channel;
  const auto is_free = [&](const Channel& channel) {
    return channel.entry.is_open(queue_.now()) && channel.buffered < spec_.buffer_flits;
  };
  const bool between_routers = packet.granted_ > 0 && packet.granted_ + 1 < packet.hops_;
  const bool may_choose = packet.channel == kReplyChannel && between_routers && spec_.reply_channels > 1;
  if (may_choose && !is_free(channels_[id]) && is_free(channels_[id + 1])) ++id;

  Channel& channel = channels_[id];
  if (is_free(channel)) {
    channel.entry.free_at = Gate::kHeld;
    return cross_link(packet);
  }
  packet.state_ = Packet::State::kAwaitingLink;
  enqueue(channel.entry, packet);
  admit(channel);
}

Cycle Network::occupy(std::uint32_t link, std::uint32_t flits, Cycle from) {
  Link& taken = links_[link];
  taken.flits += flits;
  taken.free_at = std::max(taken.free_at, from) + flits;
  // Flits of different channels interleave, so a short packet slips past a long one.
  constexpr Cycle kMostSharers = 4;
  return std::min(taken.free_at, from + kMostSharers * flits);
}

void Network::cross_link(Packet& packet) {
  const Cycle now = queue_.now();
  const bool is_first = packet.granted_ == 0;
  if (!is_first) leave_buffer(packet);
  Packet::Hop& hop = packet.path_[packet.granted_++];
  channels_[hop.channel].buffered += packet.flits;
  hop.passed = occupy(hop.channel / kChannelsPerLink, packet.flits, now);
  packet.state_ = Packet::State::kOnLink;
  queue_.schedule(packet, now + latency(hop.channel));
  if (is_first) {
    const auto fed = static_cast<Cycle>(2 * packet.flits * packet.cycles_per_flit + 1) / 2;
    hop.passed = std::max({hop.passed, now + fed, packet.tail_ready});
    packet.on_start();
  }
  // Once the buffers ahead of a link can hold the whole packet, nothing further on can hold up its tail there.
  while ((packet.granted_ - packet.released_) * spec_.buffer_flits >= packet.flits) release_next(packet, 0);
}

void Network::leave_buffer(const Packet& packet) {
  Channel& channel = channels_[packet.path_[packet.granted_ - 1].channel];
  channel.buffered -= packet.flits;
  admit(channel);
}

void Network::release_next(Packet& packet, Cycle target_done) {
  const std::size_t index = packet.released_++;
  const auto less_buffers = [&](Cycle cycle, std::size_t hop) {
    return cycle - std::min<Cycle>(cycle, (hop - index) * spec_.buffer_flits);
  };
  Cycle passed = less_buffers(target_done, packet.hops_);
  for (std::size_t hop = index; hop < packet.granted_; ++hop) {
    passed = std::max(passed, less_buffers(packet.path_[hop].passed, hop));
  }
  if (index > 0) passed = std::max(passed, packet.tail_ + latency(packet.path_[index - 1].channel));
  packet.tail_ = passed;

  Channel& channel = channels_[packet.path_[index].channel];
  channel.entry.free_at = passed;
  admit(channel);
  if (index == 0) return packet.on_sent(std::max(passed, queue_.now()));
  open_front(packet.path_[index - 1].channel, passed);
}

void Network::open_front(std::uint32_t channel, Cycle cycle) {
  Gate& front = channels_[channel].front;
  front.free_at = cycle;
  admit(front);
}

Cycle Network::consume(Packet& packet, Cycle not_before) {
  const Cycle done = std::max(not_before, queue_.now() + packet.flits);
  leave_buffer(packet);
  while (packet.released_ < packet.hops_) release_next(packet, done);
  const Cycle arrival = std::max(done, packet.tail_ + spec_.edge_cycles);
  open_front(packet.path_[packet.hops_ - 1].channel, arrival);
  return arrival;
}

std::vector<LinkLoad> Network::loads() const {
  std::vector<LinkLoad> loads;
  for (std::uint32_t link = 0; link < links_.size(); ++link) {
    const Node node = {link / kPorts % spec_.columns, link / kPorts / spec_.columns};
    if (links_[link].flits != 0) loads.push_back({node, static_cast<Port>(link % kPorts), links_[link].flits});
  }
  return loads;
}

}  // namespace attnsim::tensix
