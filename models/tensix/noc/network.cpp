#include "models/tensix/noc/network.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/arithmetic.h"
#include "models/common/prefetch.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint32_t kPorts = 4;
constexpr std::uint32_t kChannelsPerLink = 16;
/// Packets change to a second set of channels where a ring wraps, so that a full ring cannot deadlock.
constexpr std::uint32_t kPastDateline = 8;

Port port_of(std::uint32_t link) { return static_cast<Port>(link % kPorts); }

Cycle take_link_time(Link& link, std::uint32_t flits, Cycle from) {
  link.flits += flits;
  link.free_at = std::max(link.free_at, from) + flits;
  // Flits of different channels interleave, so a short packet slips past a long one. Documented: a link has four
  // classes of channel.
  constexpr Cycle kMostSharers = 4;
  return std::min(link.free_at, from + kMostSharers * flits);
}

}  // namespace

Network::Network(const NocSpec& spec, std::uint32_t index, EventQueue& queue)
    : queue_(queue),
      buffer_flits_(spec.buffer_flits),
      latencies_{static_cast<std::uint32_t>(spec.hop_cycles), static_cast<std::uint32_t>(spec.edge_cycles)},
      channel_step_(std::bit_ceil(spec.columns * spec.rows * kPorts) * sizeof(Channel)),
      links_(spec.columns * spec.rows * kPorts),
      channels_(channel_step_ / sizeof(Channel) * kChannelsPerLink),
      index_(index),
      spec_(spec) {
  for (std::uint32_t link = 0; link < links_.size(); ++link) wire(node_of(link), port_of(link));
}

std::uint32_t Network::flits_for(Bytes payload_bytes) const {
  return 1 + ceil_div(payload_bytes.value(), spec_.flit_bytes);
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

Node Network::node_of(std::uint32_t link) const {
  return {link / kPorts % spec_.columns, link / kPorts / spec_.columns};
}

std::uint32_t Network::place_of(Node node, Port port) const {
  const std::uint32_t within = port == Port::kAlongY ? node.x * spec_.rows + node.y : node.y * spec_.columns + node.x;
  return static_cast<std::uint32_t>(port) * spec_.rows * spec_.columns + within;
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
  const std::array ways = {Port::kEject, second_axis(), first_axis()};
  for (std::uint32_t number = 0; number < kChannelsPerLink; ++number) {
    Channel& channel = at(channel_of(node, port, number));
    channel.latency = at_edge ? spec_.edge_cycles : spec_.hop_cycles;
    // Replies have two channels. At each hop a reply tries the first, even if it took the second on the hop before.
    const std::uint32_t own = std::min(number % kPastDateline, kReplyChannel);
    for (std::size_t way = 0; way < ways.size(); ++way) {
      const bool is_past =
          ways[way] != Port::kEject && (wraps(far, ways[way]) || (ways[way] == port && number >= kPastDateline));
      channel.onward[way] = channel_of(far, ways[way], own + (is_past ? kPastDateline : 0));
    }
  }
}

template <void (Network::*kStep)(Packet&)>
[[gnu::flatten]] void Network::waking(Wakeable& wakeable) {
  auto& packet = static_cast<Packet&>(wakeable);
  (packet.network_->*kStep)(packet);
}

[[gnu::noinline, gnu::flatten]] void Network::send(Packet& packet) {
  packet.network_ = this;
  packet.room_ahead_ = packet.flits - 1 - (packet.flits - 1) % buffer_flits_;
  packet.after_turn_ = distance(packet.source, packet.target, second_axis()) + 1;
  packet.until_end_ = distance(packet.source, packet.target, first_axis()) + packet.after_turn_ + 1;
  packet.wanted_ = packet.tail_ = channel_of(packet.source, Port::kInject, packet.channel);
  if (!is_free(at(packet.tail_))) return await_link(packet, waking<&Network::start>);
  start(packet);
}

[[gnu::noinline, gnu::flatten]] void Network::start(Packet& packet) {
  packet.set_action(waking<&Network::reach_buffer>);
  const Cycle passed = cross_link(packet, true);
  const auto fed = static_cast<std::int64_t>(2 * packet.flits * packet.cycles_per_flit + 1) / 2;
  packet.first_passed_ = std::max({passed, queue_.now() + fed, packet.tail_ready});
  packet.tail_arrival_ = 0;
  packet.held_links_ = 0;
  packet.has_left_source_ = packet.is_gliding_ = false;
  packet.on_start();
  hold_or_release(packet);
}

void Network::enqueue(Gate& gate, Packet& packet) {
  Packet* last = std::exchange(gate.last_waiting, &packet);
  packet.next_waiting_ = last != nullptr ? std::exchange(last->next_waiting_, &packet) : &packet;
}

void Network::hand_on(Gate& gate) {
  Packet& last = *gate.last_waiting;
  Packet& first = *last.next_waiting_;
  last.next_waiting_ = first.next_waiting_;
  gate.last_waiting = &first == &last ? nullptr : &last;
  queue_.schedule_in(first, std::max(std::exchange(gate.free_at, Gate::kHeld), queue_.now()) - queue_.now());
}

void Network::admit(Gate& gate) {
  if (gate.last_waiting != nullptr && gate.free_at != Gate::kHeld) hand_on(gate);
}

bool Network::can_admit(const Channel& channel) const {
  const Gate& entry = channel.entry;
  return (entry.last_waiting != nullptr) & (entry.free_at != Gate::kHeld) & (channel.buffered < buffer_flits_);
}

void Network::admit(Channel& channel) {
  if (can_admit(channel)) hand_on(channel.entry);
}

[[gnu::noinline, gnu::flatten]] void Network::admit(Channel& channel, Gate& front) {
  admit(channel);
  admit(front);
}

/// Whether a packet may enter now. No queue need be looked at: packets wait only at a channel that is held or full.
bool Network::is_free(const Channel& channel) const {
  return channel.entry.free_at <= queue_.now() && channel.buffered < buffer_flits_;
}

void Network::reach_buffer(Packet& packet) {
  Gate& front = at(packet.head_).front;
  if (front.free_at > queue_.now()) [[unlikely]]
    return await_front(packet);
  front.free_at = Gate::kHeld;
  request_link(packet);
}

[[gnu::noinline]] void Network::await_front(Packet& packet) {
  packet.set_action(waking<&Network::reach_front>);
  enqueue(at(packet.head_).front, packet);
  admit(at(packet.head_).front);
}

void Network::reach_front(Packet& packet) {
  packet.set_action(waking<&Network::reach_buffer>);
  request_link(packet);
}

void Network::request_link(Packet& packet) {
  if (packet.until_end_ == 0) [[unlikely]]
    return packet.on_arrival();
  if (!is_free(at(packet.wanted_))) [[unlikely]]
    return choose_or_await_link(packet);
  go_on(packet);
}

[[gnu::noinline, gnu::flatten]] void Network::choose_or_await_link(Packet& packet) {
  const bool has_choice = packet.channel == kReplyChannel && packet.until_end_ > 1 && spec_.reply_channels > 1;
  if (!has_choice || !is_free(at(packet.wanted_ + channel_step_)))
    return await_link(packet, waking<&Network::take_given_link>);
  packet.wanted_ += channel_step_;
  go_on(packet);
}

void Network::await_link(Packet& packet, Wakeable::Action then) {
  packet.set_action(then);
  enqueue(at(packet.wanted_).entry, packet);
  admit(at(packet.wanted_));
}

void Network::take_given_link(Packet& packet) {
  packet.set_action(waking<&Network::reach_buffer>);
  go_on(packet);
}

/// The head leaves its buffer for the next link, which may make room for a packet behind it.
void Network::go_on(Packet& packet) {
  Channel& here = at(packet.head_);
  here.buffered -= packet.flits;
  if (can_admit(here)) [[unlikely]]
    return admit_and_go_on(packet);
  move_head(packet);
}

[[gnu::noinline, gnu::flatten]] void Network::admit_and_go_on(Packet& packet) {
  hand_on(at(packet.head_).entry);
  move_head(packet);
}

void Network::move_head(Packet& packet) {
  Channel& here = at(packet.head_);
  here.taken = packet.wanted_;
  const Cycle passed = here.passed = cross_link(packet, packet.until_end_ == 1);
  if (!packet.is_gliding_) [[unlikely]]
    return hold_or_release(packet);
  release(packet, std::max<std::int64_t>(passed - packet.room_ahead_, packet.tail_arrival_));
}

Cycle Network::occupy(std::uint32_t link, std::uint32_t flits, Cycle from) {
  return take_link_time(links_[place_of(node_of(link), port_of(link))], flits, from);
}

/// Moves the head onto its next link. Returns when all flits would have crossed that, if nothing ahead held them up.
Cycle Network::cross_link(Packet& packet, bool is_at_edge) {
  const ChannelId next = packet.head_ = packet.wanted_;
  Channel& channel = at(next);
  const std::uint32_t flits = packet.flits;
  const std::uint32_t left = --packet.until_end_;
  channel.entry.free_at = Gate::kHeld;
  channel.buffered += flits;
  packet.wanted_ = channel.onward[std::size_t{left > 1} + std::size_t{left > packet.after_turn_}];
  prefetch(&at(packet.wanted_));
  const Cycle passed = take_link_time(link_under(next), flits, queue_.now());
  queue_.schedule_in(packet, latencies_[is_at_edge ? 1 : 0]);
  return passed;
}

/// Counts the link that the head has crossed as held. Once the buffers of the held links can take the whole packet,
/// nothing further on can delay its tail at the first of them, which is then released.
[[gnu::noinline]] void Network::hold_or_release(Packet& packet) {
  if (++packet.held_links_ * buffer_flits_ < packet.flits) return;
  packet.is_gliding_ = packet.room_ahead_ == 0 || spec_.hop_cycles >= buffer_flits_;
  release_by_trail(packet, 0);
}

/// Releases the first link that the packet holds. The tail passes it once every held link has carried all the flits
/// that do not fit in the buffers behind that link.
///
/// If a hop takes at least as long as a buffer takes to drain, the packet "glides" after this: a link that has been
/// counted once cannot delay the tail again, so later releases look only at the head's newest link.
[[gnu::noinline, gnu::flatten]] void Network::release_by_trail(Packet& packet, Cycle not_before) {
  Channel& behind = at(packet.tail_);
  const Channel* channel = packet.has_left_source_ ? &at(behind.taken) : &behind;
  std::int64_t next_tail = 0;
  --packet.held_links_;
  for (std::uint32_t link = 0; link < packet.held_links_; ++link, channel = &at(channel->taken))
    next_tail = std::max<std::int64_t>(next_tail, channel->passed - Cycle{link} * buffer_flits_);
  const Cycle passed =
      std::max<std::int64_t>(packet.has_left_source_ ? behind.passed : packet.first_passed_, next_tail - buffer_flits_);
  const Cycle tail = std::max({passed, not_before, packet.tail_arrival_});

  if (std::exchange(packet.has_left_source_, true)) {
    release(packet, tail);
  } else {
    packet.tail_arrival_ = tail + behind.latency;
    behind.entry.free_at = tail;
    admit(behind);
    packet.on_sent(std::max(tail, queue_.now()));
  }
  packet.tail_arrival_ = std::max<Cycle>(packet.tail_arrival_, next_tail);
}

/// The tail leaves its buffer, and passes the next link, at `tail`.
void Network::release(Packet& packet, Cycle tail) {
  Channel& behind = at(packet.tail_);
  packet.tail_ = behind.taken;
  Channel& channel = at(packet.tail_);
  packet.tail_arrival_ = tail + channel.latency;
  channel.entry.free_at = tail;
  behind.front.free_at = tail;
  if ((channel.entry.last_waiting != nullptr) | (behind.front.last_waiting != nullptr)) [[unlikely]]
    admit(channel, behind.front);
}

[[gnu::noinline, gnu::flatten]] Cycle Network::consume(Packet& packet, Cycle not_before) {
  const Cycle done = std::max(not_before, queue_.now() + packet.flits);
  at(packet.head_).buffered -= packet.flits;
  admit(at(packet.head_));
  for (std::uint32_t held = packet.held_links_; held > 0; --held) {
    const Cycle taken_in = done - std::min<Cycle>(done, std::uint64_t{held} * buffer_flits_);
    packet.is_gliding_ ? release(packet, std::max(taken_in, packet.tail_arrival_)) : release_by_trail(packet, taken_in);
  }
  Gate& front = at(packet.head_).front;
  const Cycle arrival = front.free_at = std::max(done, packet.tail_arrival_);
  admit(front);
  return arrival;
}

std::vector<LinkLoad> Network::loads() const {
  std::vector<LinkLoad> loads;
  for (std::uint32_t link = 0; link < links_.size(); ++link) {
    const std::uint64_t flits = links_[place_of(node_of(link), port_of(link))].flits;
    if (flits != 0) loads.push_back({node_of(link), port_of(link), flits});
  }
  return loads;
}

}  // namespace attnsim::tensix
