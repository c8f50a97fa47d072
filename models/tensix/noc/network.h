// One NoC: a torus of routers that switch packets wormhole-fashion over virtual channels.
//
// Only a packet's head is an event. Its tail follows by arithmetic: a channel stays held until the flits behind the
// head have passed it, which a blocked head delays once the small buffers in between are full. Channels of one link
// share its bandwidth. That gives contention, head-of-line blocking and back-pressure for about one event a hop.
#pragma once

#include <array>
#include <vector>

#include "models/common/schedule/event_queue.h"
#include "models/tensix/spec.h"

namespace attnsim::tensix {

class Network;
class Packet;

/// Software's channels 0 to 3 carry unicast requests and 4 and 5 multicasts; replies have the last two.
inline constexpr std::uint32_t kReplyChannel = 6;

enum class Port : std::uint8_t { kInject, kAlongX, kAlongY, kEject };

/// A channel's offset in bytes within its network's array: half the size of a pointer, and as quick to follow.
using ChannelId = std::uint32_t;

/// A place on a route that one packet holds at a time. It is handed on in order of arrival.
struct Gate {
  static constexpr Cycle kHeld = kNever;

  Cycle free_at = 0;
  Packet* last_waiting = nullptr;  ///< The waiting packets form a ring, so the first follows the last.
};

struct Link {
  Cycle free_at = 0;
  std::uint64_t flits = 0;
};

/// A virtual channel of a link, with its buffer at the far end.
struct alignas(64) Channel {
  Gate entry;  ///< Onto the link.
  Gate front;  ///< Out of the buffer.
  // The packet that holds `front` records here how its head went on, so that its tail can follow later.
  Cycle passed = 0;     ///< When all its flits would have crossed the next link, had nothing ahead held them up.
  ChannelId taken = 0;  ///< The channel that it took on that link.

  std::uint32_t buffered = 0;         ///< Flits of the packets whose heads are on the link or in the buffer.
  std::array<ChannelId, 3> onward{};  ///< The next channel: to eject, along the second axis, along the first.
  std::uint32_t latency = 0;          ///< The cycles that a flit takes to cross the link.
};

class Packet : public Wakeable {
 public:
  std::uint32_t flits = 1;
  std::uint32_t channel = 0;
  Node source;
  Node target;
  double cycles_per_flit = 1;  ///< The pace at which the source feeds it.
  Cycle tail_ready = 0;        ///< The source has the last flit no sooner than this.

  Packet() : Wakeable(nullptr) {}
  virtual ~Packet() = default;

  /// The head has left the source.
  virtual void on_start() {}
  /// The tail leaves the source at `cycle`, which is not in the past.
  virtual void on_sent(Cycle cycle) = 0;
  /// The head is at the target, and blocks what is behind it until Network::consume is called. After that, and until it
  /// is sent again, the network does not schedule the packet.
  virtual void on_arrival() = 0;

 private:
  friend class Network;

  // Where the packet is on its route.
  Network* network_ = nullptr;
  ChannelId head_ = 0;           ///< Its channel on the last link that the head crossed.
  ChannelId wanted_ = 0;         ///< Its channel on the next link.
  ChannelId tail_ = 0;           ///< Its channel on the last link that the tail released, or else on the first link.
  std::uint8_t until_end_ = 0;   ///< The links that the head has yet to cross.
  std::uint8_t after_turn_ = 0;  ///< How many links at the end of the route are not on the first axis.

  // When its tail follows.
  bool has_left_source_ = false;
  bool is_gliding_ = false;       ///< See Network::release_by_trail.
  Cycle tail_arrival_ = 0;        ///< The tail reaches the first link that is still held no sooner than this.
  std::uint32_t room_ahead_ = 0;  ///< The flits in all but the last of the buffers that the whole packet would fill.
  std::uint32_t held_links_ = 0;  ///< The links that the head has crossed and the tail has not released.
  Cycle first_passed_ = 0;        ///< As Channel::passed, for the first link.
  Packet* next_waiting_ = nullptr;
};

struct LinkLoad {
  Node from;
  Port port;
  std::uint64_t flits;
};

class Network {
 public:
  /// NoC 0 goes +x and then +y; NoC 1 goes -y and then -x.
  Network(const NocSpec& spec, std::uint32_t index, EventQueue& queue);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  std::uint32_t flits_for(Bytes payload_bytes) const;
  Node neighbour(Node node, Port port) const;
  std::uint32_t link_of(Node node, Port port) const;
  std::uint32_t link_count() const { return links_.size(); }
  Port first_axis() const { return index_ == 0 ? Port::kAlongX : Port::kAlongY; }
  Port second_axis() const { return index_ == 0 ? Port::kAlongY : Port::kAlongX; }

  /// Packets of one source and channel enter in the order sent.
  void send(Packet& packet);
  /// The target takes the packet, finishing no sooner than `not_before`. Returns when its tail arrives.
  Cycle consume(Packet& packet, Cycle not_before);

  /// Takes link time for traffic that holds no channel here, such as a multicast on its reserved path.
  /// Returns when the last flit has crossed.
  Cycle occupy(std::uint32_t link, std::uint32_t flits, Cycle from);

  /// The links that carried anything.
  std::vector<LinkLoad> loads() const;

 private:
  Node node_of(std::uint32_t link) const;
  /// Where a link lies in `links_`: next to those that a packet crosses before and after it.
  std::uint32_t place_of(Node node, Port port) const;
  ChannelId channel_of(Node node, Port port, std::uint32_t number) const {
    return number * channel_step_ + place_of(node, port) * sizeof(Channel);
  }
  Channel& at(ChannelId id) { return *reinterpret_cast<Channel*>(reinterpret_cast<char*>(channels_.data()) + id); }
  Link& link_under(ChannelId id) { return links_[(id & (channel_step_ - 1)) / sizeof(Channel)]; }
  void wire(Node node, Port port);
  bool wraps(Node node, Port axis) const;
  std::uint32_t distance(Node from, Node to, Port axis) const;

  // The steps that run when the event queue wakes a packet.
  template <void (Network::*kStep)(Packet&)>
  static void waking(Wakeable& wakeable);
  void start(Packet& packet);
  void reach_buffer(Packet& packet);
  void reach_front(Packet& packet);
  void take_given_link(Packet& packet);

  void await_front(Packet& packet);
  void request_link(Packet& packet);
  void choose_or_await_link(Packet& packet);
  void await_link(Packet& packet, Wakeable::Action then);
  void go_on(Packet& packet);
  void admit_and_go_on(Packet& packet);
  void move_head(Packet& packet);
  Cycle cross_link(Packet& packet, bool is_at_edge);
  void hold_or_release(Packet& packet);
  void release_by_trail(Packet& packet, Cycle not_before);
  void release(Packet& packet, Cycle tail);
  bool is_free(const Channel& channel) const;
  bool can_admit(const Channel& channel) const;
  void admit(Channel& channel);
  void admit(Channel& channel, Gate& front);
  void admit(Gate& gate);
  void hand_on(Gate& gate);
  static void enqueue(Gate& gate, Packet& packet);

  EventQueue& queue_;
  std::uint32_t buffer_flits_;
  std::array<std::uint32_t, 2> latencies_;  ///< Of a link between routers, and of one at either end of a route.
  ChannelId channel_step_;                  ///< The difference in ChannelId between a link's channels; a power of two.
  std::vector<Link> links_;
  std::vector<Channel> channels_;  ///< By number and then place, so that those in use lie together.
  std::uint32_t index_;
  const NocSpec& spec_;
};

}  // namespace attnsim::tensix
