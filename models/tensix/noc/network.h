// One NoC: a torus of routers that switch packets wormhole-fashion over virtual channels.
//
// Only a packet's head is an event. Its tail follows by arithmetic: a channel stays held until the flits behind the
// head have passed it, which a blocked head delays once the small buffers in between are full. Channels of one link
// share its bandwidth. That gives contention, head-of-line blocking and back-pressure for about one event a hop.
#pragma once

#include <limits>
#include <vector>

#include "models/common/event_queue.h"
#include "models/tensix/spec.h"

namespace attnsim::tensix {

class Network;

/// Software's channels 0 to 3 carry unicast requests and 4 and 5 multicasts; replies have the last two.
inline constexpr std::uint32_t kMulticastChannel = 4;
inline constexpr std::uint32_t kReplyChannel = 6;

class Packet : public Task {
 public:
  Node source;
  Node target;
  std::uint32_t channel = 0;
  std::uint32_t flits = 1;
  double cycles_per_flit = 1;  ///< The pace at which the source feeds it.
  Cycle tail_ready = 0;        ///< The source has the last flit no sooner than this.

  /// The head has left the source.
  virtual void on_start() {}
  /// The tail leaves the source at `cycle`, which is not in the past.
  virtual void on_sent(Cycle cycle) = 0;
  /// The head is at the target, and blocks what is behind it until Network::consume is called.
  virtual void on_arrival() = 0;

 private:
  friend class Network;
  enum class State : std::uint8_t { kOnLink, kAwaitingFront, kAwaitingLink };
  struct Hop {
    std::uint32_t channel;
    Cycle passed;  ///< When all flits would have crossed this link, had nothing ahead held them up.
  };

  void run() final;

  Network* network_ = nullptr;
  std::vector<Hop> path_;  ///< Long enough for any route; `hops_` of it are in use.
  std::uint32_t hops_ = 0;
  std::uint32_t granted_ = 0;
  std::uint32_t released_ = 0;
  Cycle tail_ = 0;  ///< When the tail crossed the last link released.
  State state_ = State::kOnLink;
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
  static constexpr std::uint32_t kChannelsPerLink = 16;

  /// Held by one packet at a time, and handed on in order of arrival.
  struct Gate {
    static constexpr Cycle kHeld = std::numeric_limits<Cycle>::max();
    bool is_open(Cycle now) const { return free_at <= now && first == nullptr; }

    Cycle free_at = 0;
    Packet* first = nullptr;
    Packet* last = nullptr;
  };
  struct alignas(64) Channel {
    Gate entry;                  ///< Onto the link.
    Gate front;                  ///< Out of the buffer at the link's far end.
    std::uint32_t buffered = 0;  ///< Flits of the packets whose heads are on the link or in that buffer.
  };
  struct Link {
    Cycle free_at = 0;
    std::uint64_t flits = 0;
  };

  void route(Packet& packet) const;
  void step(Packet& packet);
  void request_link(Packet& packet);
  void cross_link(Packet& packet);
  void leave_buffer(const Packet& packet);
  void release_next(Packet& packet, Cycle target_done);
  void open_front(std::uint32_t channel, Cycle cycle);
  void admit(Channel& channel);
  void admit(Gate& gate);
  static void enqueue(Gate& gate, Packet& packet);
  Cycle latency(std::uint32_t channel) const;

  const NocSpec& spec_;
  std::uint32_t index_;
  EventQueue& queue_;
  std::vector<Link> links_;
  std::vector<Channel> channels_;
};

}  // namespace attnsim::tensix
