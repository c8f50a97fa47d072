#include "models/tensix/noc/network.h"

#include <algorithm>
#include <utility>

#include "models/common/arithmetic.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint32_t kPorts = 4;
constexpr std::uint32_t kChannelsPerLink = 16;
/// Packets change to a second set of channels where a ring wraps, so that a full ring cannot deadlock.
constexpr std::uint32_t kPastDateline = 8;

Cycle take_link_time(Link& link, std::uint32_t flits, Cycle from) {
  link.flits += flits;
  link.free_at = std::max(link.free_at, from) + flits;
  // Flits of different channels interleave, so a short packet slips past a long one. Documented: a link has four
  // classes of channel.
  constexpr Cycle kMostSharers = 4;
  return std::min(link.free_at, from + kMostSharers * flits);
}

}  // namespace

[[gnu::flatten]] void Packet::run() { network_->step(*this); }

Network::Network(const NocSpec& spec, std::uint32_t index, EventQueue& queue)
    : spec_(spec),
      index_(index),
      buffer_flits_(spec.buffer_flits),
      queue_(queue),
      links_(spec.columns * spec.rows * kPorts),
      channels_(links_.size() * kChannelsPerLink) {
  for (std::uint32_t link = 0; link < links_.size(); ++link)
    wire({link / kPorts % spec.columns, link / kPorts / spec.columns}, static_cast<Port>(link % kPorts));
}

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

bool Network::wraps(Node node, Port axis) const {
  const std::uint32_t position = axis == Port::kAlongX ? node.x : node.y;
  return position == (index_ != 0 ? 0 : (axis == Port::kAlongX ? spec_.columns : spec_.rows) - 1);
}

std::uint32_t Network::distance(Node from, Node to, Port axis) const {
  if (index_ != 0) std::swap(from, to);
  const auto around = [](std::uint32_t a, std::uint32_t b, std::uint32_t size) { return b - a + (b < a ? size : 0); };
  return axis == Port::kAlongX ? around(from.x, to.x, spec_.columns) : around(from.y, to.y, spec_.rows);
}

void Network::wire(Node node, Port port) {
  const bool at_edge = port == Port::kInject || port == Port::kEject;
  const Node far = at_edge ? node : neighbour(node, port);
  const std::array ways = {first_axis(), second_axis(), Port::kEject};
  for (std::uint32_t number = 0; number < kChannelsPerLink; ++number) {
    Channel& channel = channels_[channel_of(link_of(node, port), number)];
    channel.latency = at_edge ? spec_.edge_cycles : spec_.hop_cycles;
    channel.link = &links_[link_of(node, port)];
    // A reply that took the second of its channels tries the first again.
    const std::uint32_t own = std::min(number % kPastDateline, kReplyChannel);
    for (std::size_t way = 0; way < ways.size(); ++way) {
      const bool is_past =
          ways[way] != Port::kEject && (wraps(far, ways[way]) || (ways[way] == port && number >= kPastDateline));
      channel.onward[way] = channel_of(link_of(far, ways[way]), own + (is_past ? kPastDateline : 0));
    }
  }
}

void Network::send(Packet& packet) {
  packet.network_ = this;
  packet.state_ = Packet::State::kOnLink;
  if (packet.path_.empty()) packet.path_.resize(1 + spec_.columns + spec_.rows);
  packet.head_ = packet.path_.data();
  packet.held_ = packet.head_ + 1;
  packet.tail_arrival_ = 0;
  packet.span_ = ceil_div(packet.flits, buffer_flits_);
  packet.until_turn_ = distance(packet.source, packet.target, first_axis());
  packet.until_end_ = packet.until_turn_ + distance(packet.source, packet.target, second_axis()) + 1;
  Channel& channel = channels_[channel_of(link_of(packet.source, Port::kInject), packet.channel)];
  if (!is_free(channel)) return await_link(packet, channel);
  packet.head_[1].channel = &channel;
  start(packet);
}

void Network::enqueue(Gate& gate, Packet& packet) {
  Packet* last = std::exchange(gate.last_waiting, &packet);
  packet.next_waiting_ = last != nullptr ? std::exchange(last->next_waiting_, &packet) : &packet;
}

void Network::admit(Gate& gate) {
  Packet* last = gate.last_waiting;
  if (last == nullptr || gate.free_at == Gate::kHeld) [[likely]]
    return;
  Packet& first = *last->next_waiting_;
  last->next_waiting_ = first.next_waiting_;
  if (&first == last) gate.last_waiting = nullptr;
  queue_.schedule(first, std::exchange(gate.free_at, Gate::kHeld));
}

void Network::admit(Channel& channel) {
  if (channel.entry.last_waiting != nullptr && channel.buffered < buffer_flits_) admit(channel.entry);
}

/// Nothing waits at a gate that is neither held nor, if it is an entry, short of room.
bool Network::is_free(const Channel& channel) const {
  return channel.entry.free_at <= queue_.now() && channel.buffered < buffer_flits_;
}

/// A packet is woken in three states: its head has reached a buffer; it has come to the front of that buffer; or it
/// has been given the next link.
void Network::step(Packet& packet) {
  using enum Packet::State;
  if (packet.state_ == kOnLink) [[likely]] {
    Gate& front = packet.head_->channel->front;
    if (front.free_at > queue_.now()) return await_front(packet);
    front.free_at = Gate::kHeld;
  } else if (std::exchange(packet.state_, kOnLink) == kAwaitingLink) {
    return take_given_link(packet);
  }
  if (packet.until_end_ == 0) return packet.on_arrival();
  request_link(packet);
}

[[gnu::noinline]] void Network::await_front(Packet& packet) {
  packet.state_ = Packet::State::kAwaitingFront;
  enqueue(packet.head_->channel->front, packet);
  admit(packet.head_->channel->front);
}

void Network::request_link(Packet& packet) {
  const std::size_t way = std::size_t{packet.until_turn_ == 0} + std::size_t{packet.until_end_ == 1};
  packet.until_turn_ -= packet.until_turn_ != 0 ? 1 : 0;
  --packet.until_end_;
  Channel& channel = channels_[packet.head_->channel->onward[way]];
  if (!is_free(channel)) return choose_or_await_link(packet, channel);
  go_on(packet, channel);
}

[[gnu::noinline, gnu::flatten]] void Network::choose_or_await_link(Packet& packet, Channel& wanted) {
  if (packet.channel == kReplyChannel && packet.until_end_ != 0 && spec_.reply_channels > 1) {
    Channel& second = (&wanted)[links_.size()];
    if (is_free(second)) return go_on(packet, second);
  }
  await_link(packet, wanted);
}

void Network::await_link(Packet& packet, Channel& channel) {
  packet.state_ = Packet::State::kAwaitingLink;
  packet.head_[1].channel = &channel;
  enqueue(channel.entry, packet);
  admit(channel);
}

[[gnu::noinline, gnu::flatten]] void Network::take_given_link(Packet& packet) {
  packet.head_->channel == nullptr ? start(packet) : go_on(packet, *packet.head_[1].channel);
}

[[gnu::noinline, gnu::flatten]] void Network::start(Packet& packet) {
  cross_link(packet, *packet.head_[1].channel);
  const auto fed = static_cast<Cycle>(2 * packet.flits * packet.cycles_per_flit + 1) / 2;
  packet.head_->passed = std::max({packet.head_->passed, queue_.now() + fed, packet.tail_ready});
  packet.on_start();
  if (packet.span_ == 1) release_next(packet, 0);
}

void Network::go_on(Packet& packet, Channel& channel) {
  leave_buffer(packet);
  cross_link(packet, channel);
  if (packet.head_ + 1 == packet.held_ + packet.span_) release_next(packet, 0);
}

Cycle Network::occupy(std::uint32_t link, std::uint32_t flits, Cycle from) {
  return take_link_time(links_[link], flits, from);
}

void Network::cross_link(Packet& packet, Channel& channel) {
  channel.entry.free_at = Gate::kHeld;
  channel.buffered += packet.flits;
  *++packet.head_ = {&channel, take_link_time(*channel.link, packet.flits, queue_.now())};
  queue_.schedule_in(packet, channel.latency);
}

void Network::leave_buffer(const Packet& packet) {
  Channel& channel = *packet.head_->channel;
  channel.buffered -= packet.flits;
  admit(channel);
}

/// Once the buffers ahead of a link can hold the whole packet, nothing further on can hold up its tail there.
void Network::release_next(Packet& packet, Cycle not_before) {
  const Packet::Hop* released = packet.held_++;
  auto passed = static_cast<std::int64_t>(packet.head_->passed);
  for (const Packet::Hop* hop = packet.head_; hop != released;)
    passed = std::max<std::int64_t>(passed - buffer_flits_, (--hop)->passed);
  const Cycle tail = std::max(std::max<Cycle>(passed, not_before), packet.tail_arrival_);

  Channel& channel = *released->channel;
  packet.tail_arrival_ = tail + channel.latency;
  channel.entry.free_at = tail;
  admit(channel);
  Channel* before = released[-1].channel;
  if (before == nullptr) return packet.on_sent(std::max(tail, queue_.now()));
  before->front.free_at = tail;
  admit(before->front);
}

[[gnu::flatten]] Cycle Network::consume(Packet& packet, Cycle not_before) {
  const Cycle done = std::max(not_before, queue_.now() + packet.flits);
  leave_buffer(packet);
  while (packet.held_ <= packet.head_) {
    const Cycle room_ahead = (packet.head_ + 1 - packet.held_) * Cycle{buffer_flits_};
    release_next(packet, done - std::min(done, room_ahead));
  }
  Gate& front = packet.head_->channel->front;
  const Cycle arrival = front.free_at = std::max(done, packet.tail_arrival_);
  admit(front);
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
