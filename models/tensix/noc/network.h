// One NoC: a torus of routers that switch packets wormhole-fashion over virtual channels.
//
// Only a packet's head is an event. Its tail follows by arithmetic: a channel stays held until the flits behind the
// head have passed it, which a blocked head delays once the small buffers in between are full. Channels of one link
// share its bandwidth. That gives contention, head-of-line blocking and back-pressure for about one event a hop.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "models/common/event_queue.h"
#include "models/tensix/spec.h"

namespace attnsim::tensix {

class Network;
class Packet;

/// Software's channels 0 to 3 carry unicast requests and 4 and 5 multicasts; replies have the last two.
inline constexpr std::uint32_t kReplyChannel = 6;

/// Held by one packet at a time, and handed on in order of arrival.
struct Gate {
  static constexpr Cycle kHeld = std::numeric_limits<Cycle>::max();

  Cycle free_at = 0;
  Packet* last_waiting = nullptr;  ///< They form a ring, so the first comes after it.
};

struct Link {
  Cycle free_at = 0;
  std::uint64_t flits = 0;
};

/// A virtual channel of a link, with its buffer at the far end.
struct alignas(64) Channel {
  Gate entry;                  ///< Onto the link.
  Gate front;                  ///< Out of the buffer.
  std::uint32_t buffered = 0;  ///< Flits of the packets whose heads are on the link or in the buffer.
  std::uint32_t latency = 0;
  Link* link = nullptr;
  std::array<std::uint32_t, 3> onward{};  ///< The channels along the first axis, along the second, and out.
};

class alignas(64) Packet : public Task {
  friend class Network;
  enum class State : std::uint8_t { kOnLink, kAwaitingFront, kAwaitingLink };
  struct Hop {
    Channel* channel;
    Cycle passed;  ///< When all flits would have crossed this link, had nothing ahead held them up.
  };

  void run() final;

  // What every hop needs comes first, to share a cache line.
  State state_ = State::kOnLink;
  std::uint8_t until_turn_ = 0;  ///< Links yet to be crossed on the first axis.
  std::uint8_t until_end_ = 0;   ///< All links yet to be crossed.
  std::uint32_t span_ = 0;       ///< The buffers that it takes to hold it.
  Network* network_ = nullptr;
  Hop* head_ = nullptr;     ///< The last link crossed.
  Hop* held_ = nullptr;     ///< The first link not yet released.
  Cycle tail_arrival_ = 0;  ///< At the far end of the last link released.

 public:
  std::uint32_t flits = 1;
  std::uint32_t channel = 0;
  Node source;
  Node target;
  double cycles_per_flit = 1;  ///< The pace at which the source feeds it.
  Cycle tail_ready = 0;        ///< The source has the last flit no sooner than this.

  /// The head has left the source.
  virtual void on_start() {}
  /// The tail leaves the source at `cycle`, which is not in the past.
  virtual void on_sent(Cycle cycle) = 0;
  /// The head is at the target, and blocks what is behind it until Network::consume is called.
  virtual void on_arrival() = 0;

 private:
  std::vector<Hop> path_;  ///< An empty hop for the source, then room for any route.
  Packet* next_waiting_ = nullptr;
};

enum class Port : std::uint8_t { kInject, kAlongX, kAlongY, kEject };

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

  std::uint32_t flits_for(std::uint32_t payload_bytes) const;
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
  friend class Packet;

  std::uint32_t channel_of(std::uint32_t link, std::uint32_t number) const { return number * links_.size() + link; }
  void wire(Node node, Port port);
  bool wraps(Node node, Port axis) const;
  std::uint32_t distance(Node from, Node to, Port axis) const;

  void step(Packet& packet);
  void await_front(Packet& packet);
  void request_link(Packet& packet);
  void choose_or_await_link(Packet& packet, Channel& wanted);
  void await_link(Packet& packet, Channel& channel);
  void take_given_link(Packet& packet);
  void start(Packet& packet);
  void go_on(Packet& packet, Channel& channel);
  void cross_link(Packet& packet, Channel& channel);
  void leave_buffer(const Packet& packet);
  void release_next(Packet& packet, Cycle not_before);
  bool is_free(const Channel& channel) const;
  void admit(Channel& channel);
  void admit(Gate& gate);
  static void enqueue(Gate& gate, Packet& packet);

  const NocSpec& spec_;
  std::uint32_t index_;
  std::uint32_t buffer_flits_;
  EventQueue& queue_;
  std::vector<Link> links_;
  std::vector<Channel> channels_;  ///< By number and then link, so that those in use lie together.
};

}  // namespace attnsim::tensix
