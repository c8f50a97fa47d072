#include <gtest/gtest.h>

#include <deque>

#include "models/common/numbers/random.h"
#include "models/tensix/dram/dram_channel.h"
#include "models/tensix/noc/network.h"
#include "tests/support/cli.h"

namespace attnsim::tensix {
namespace {

constexpr Cycle kHop = 9;
constexpr Cycle kEdge = 5;
constexpr std::uint32_t kBufferFlits = 16;
constexpr std::uint32_t kLong = 100;

/// From sending a packet until its tail arrives, with nothing in its way.
constexpr Cycle unhindered(Cycle hops, Cycle flits) { return 2 * kEdge + hops * kHop + flits; }

class Torus {
 public:
  struct Probe final : Packet {
    Torus* torus = nullptr;
    Cycle taken_from = 0;  ///< The target leaves it waiting until then.
    Cycle sent = 0;
    Cycle arrived = 0;

    void on_sent(Cycle cycle) override { sent = cycle; }
    void on_arrival() override {
      torus->queue_.call(taken_from, [this] { arrived = torus->network.consume(*this, 0); });
    }
  };

  explicit Torus(std::uint32_t noc, std::uint32_t buffer_flits = kBufferFlits)
      : buffer_flits_(buffer_flits), network(spec_, noc, queue_) {}

  Probe& send(Node source, Node target, std::uint32_t flits, std::uint32_t channel = 0, Cycle when = 0) {
    Probe& probe = probes.emplace_back();
    probe.torus = this;
    probe.source = source;
    probe.target = target;
    probe.flits = flits;
    probe.channel = channel;
    queue_.call(when, [this, &probe] { network.send(probe); });
    return probe;
  }

  void drain() { queue_.run_through(); }

  bool used(Node from, Port port) const {
    return std::ranges::any_of(network.loads(),
                               [&](const LinkLoad& load) { return load.from == from && load.port == port; });
  }

 private:
  std::uint32_t buffer_flits_;
  NocSpec spec_ = {.columns = 10,
                   .rows = 12,
                   .flit_bytes = 32,
                   .hop_cycles = kHop,
                   .edge_cycles = kEdge,
                   .buffer_flits = buffer_flits_,
                   .reply_channels = 2};
  EventQueue queue_;

 public:
  Network network;
  std::deque<Probe> probes;
};

Cycle trip(std::uint32_t noc, Node source, Node target, std::uint32_t flits = 1) {
  Torus torus(noc);
  const Torus::Probe& probe = torus.send(source, target, flits);
  torus.drain();
  return probe.arrived;
}

TEST(Network, APacketHasAHeaderAndWholeFlits) {
  const Torus torus(0);
  EXPECT_EQ(torus.network.flits_for(0), 1);
  EXPECT_EQ(torus.network.flits_for(32), 2);
  EXPECT_EQ(torus.network.flits_for(33), 3);
}

TEST(Network, CutsThroughSoLengthIsPaidOnce) {
  EXPECT_EQ(trip(0, {1, 1}, {1, 1}), unhindered(0, 1));
  EXPECT_EQ(trip(0, {1, 1}, {4, 3}), unhindered(5, 1));
  EXPECT_EQ(trip(0, {1, 1}, {4, 3}, 257), unhindered(5, 257));
}

TEST(Network, EachNocRunsOneWayAndWraps) {
  EXPECT_EQ(trip(0, {2, 1}, {1, 1}), unhindered(9, 1));
  EXPECT_EQ(trip(0, {1, 2}, {1, 1}), unhindered(11, 1));
  EXPECT_EQ(trip(1, {2, 2}, {1, 1}), unhindered(2, 1));
  EXPECT_EQ(trip(1, {1, 1}, {2, 2}), unhindered(9 + 11, 1));
}

TEST(Network, Noc0GoesAlongXFirstAndNoc1AlongY) {
  Torus noc0(0);
  noc0.send({1, 1}, {2, 2}, 1);
  noc0.drain();
  EXPECT_TRUE(noc0.used({1, 1}, Port::kAlongX) && noc0.used({2, 1}, Port::kAlongY));
  Torus noc1(1);
  noc1.send({2, 2}, {1, 1}, 1);
  noc1.drain();
  EXPECT_TRUE(noc1.used({2, 2}, Port::kAlongY) && noc1.used({2, 1}, Port::kAlongX));
}

TEST(Network, PacketsOfOneChannelQueue) {
  Torus torus(0);
  const auto& near = torus.send({1, 0}, {3, 0}, kLong);
  const auto& far = torus.send({0, 0}, {3, 0}, 1);
  torus.drain();
  EXPECT_EQ(near.arrived, unhindered(2, kLong));
  EXPECT_EQ(far.arrived, near.arrived + 1);
}

TEST(Network, AShortPacketOfAnotherChannelSlipsPast) {
  constexpr Cycle kMostSharers = 4;
  Torus torus(0);
  torus.send({1, 0}, {3, 0}, kLong);
  const auto& far = torus.send({0, 0}, {3, 0}, 1, 1);
  torus.drain();
  EXPECT_EQ(far.arrived, unhindered(3, kMostSharers));
}

TEST(Network, ChannelsShareALinksBandwidth) {
  Torus torus(0);
  const auto& near = torus.send({1, 0}, {3, 0}, kLong);
  const auto& far = torus.send({0, 0}, {3, 0}, kLong, 1);
  torus.drain();
  EXPECT_EQ(far.arrived, near.arrived + kLong);
}

TEST(Network, CrossingInsideARouterIsFree) {
  Torus torus(0);
  const auto& across = torus.send({0, 1}, {2, 1}, kLong);
  const auto& down = torus.send({1, 0}, {1, 2}, kLong);
  torus.drain();
  EXPECT_EQ(across.arrived, unhindered(2, kLong));
  EXPECT_EQ(down.arrived, unhindered(2, kLong));
}

TEST(Network, ABlockedTargetHoldsBackTheSourceOnceTheBuffersAreFull) {
  constexpr Cycle kBlockedUntil = 1000;
  constexpr Cycle kBuffersOnThePath = 4;
  // Tails are followed in one way if a buffer drains within a hop, and in another if not.
  for (const std::uint32_t buffer_flits : {4U, 9U, 10U, kBufferFlits}) {
    Torus torus(0, buffer_flits);
    auto& fits = torus.send({0, 0}, {2, 0}, buffer_flits);
    auto& spills = torus.send({0, 1}, {2, 1}, kLong);
    fits.taken_from = spills.taken_from = kBlockedUntil;
    torus.drain();
    EXPECT_EQ(fits.sent, buffer_flits);
    EXPECT_EQ(spills.sent, kBlockedUntil + kLong - kBuffersOnThePath * buffer_flits);
    EXPECT_EQ(spills.arrived, std::max(kBlockedUntil + kLong, spills.sent + unhindered(2, 0)));
  }
}

TEST(Network, RandomTrafficDrainsAndEachFlowKeepsItsOrder) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const auto below = [&](std::uint32_t limit) { return static_cast<std::uint32_t>(random.below(limit)); };
    const auto any_node = [&] { return Node{3 * below(4), 4 * below(3)}; };
    Torus torus(seed % 2, seed % 4 < 2 ? kBufferFlits : 8);
    for (Cycle when = 0; when < 1000; ++when) {
      const std::array<std::uint32_t, 3> channels = {0, 1, kReplyChannel};
      const Node source = any_node();
      const Node target = any_node();
      const std::uint32_t flits = 1 + below(seed % 3 == 0 ? 4 : 257);
      Torus::Probe& probe = torus.send(source, target, flits, channels.at(below(3)), when);
      probe.taken_from = below(2000);
    }
    torus.drain();
    std::map<std::array<std::uint32_t, 5>, Cycle> latest;
    for (const Torus::Probe& probe : torus.probes) {
      ASSERT_GT(probe.arrived, 0) << "seed " << seed;
      if (probe.channel == kReplyChannel) continue;  // Replies may overtake each other.
      Cycle& before = latest[{probe.source.x, probe.source.y, probe.target.x, probe.target.y, probe.channel}];
      ASSERT_GT(probe.arrived, before) << "seed " << seed;
      before = probe.arrived;
    }
  }
}

const DramSpec kBank = {.bytes_per_cycle = 32,
                        .request_overhead_cycles = 2,
                        .read_interval_cycles = 10,
                        .write_interval_cycles = 5,
                        .whole_write_bytes = 64,
                        .partial_write_interval_cycles = 50,
                        .read_latency_cycles = 100};

TEST(DramChannel, ReadsAndWritesTakeTurns) {
  DramChannel bank(kBank);
  const DramChannel::Service read = bank.read(7, 3200, 0);
  EXPECT_EQ(read.first_data, 7 + 100);
  EXPECT_EQ(read.last_data, 7 + 100 + 3200 / 32);
  EXPECT_EQ(bank.write(8, 320, 0).first_data, 7 + 3200 / 32 + 2);
  EXPECT_EQ(bank.write(5000, 320, 0).last_data, 5000 + 320 / 32);
  EXPECT_EQ(bank.busy_cycles(), 102 + 12 + 12);
}

TEST(DramChannel, ShortRequestsAreBoundByTheirInterval) {
  DramChannel bank(kBank);
  bank.read(0, 32, 0);
  EXPECT_EQ(bank.write(0, 64, 0).first_data, 10);
  EXPECT_EQ(bank.write(0, 32, 0).first_data, 10 + 5);
  EXPECT_EQ(bank.write(0, 32, 0).first_data, 10 + 5 + 50);
}

TEST(DramChannel, AChangeOfRowHoldsTheBankLonger) {
  DramSpec spec = kBank;
  spec.row_bytes = 2048;
  spec.row_change_cycles = 3;
  DramChannel bank(spec);
  bank.read(0, 32, 2000);
  EXPECT_EQ(bank.write(0, 64, 2048).first_data, 10);
  EXPECT_EQ(bank.write(0, 64, 2112).first_data, 10 + 5 + 3);
  EXPECT_EQ(bank.write(0, 64, 0).first_data, 10 + 5 + 3 + 5);
}

double zone_cycles(const std::vector<std::string>& arguments) {
  const nlohmann::json result = test::run_json(arguments);
  EXPECT_EQ(result["status"], "ok");
  EXPECT_TRUE(result["findings"].empty());
  return result["zones"][0]["end"].get<double>() - result["zones"][0]["start"].get<double>();
}

TEST(Silicon, OneShortDramReadTakesAbout489Cycles) {
  EXPECT_NEAR(zone_cycles({"kernel=dram_transfers", "grid=1x1", "bank_policy=fixed", "bytes=64"}), 489, 15);
}

TEST(Silicon, OneBankStreamsAbout47BytesACycle) {
  const double cycles =
      zone_cycles({"kernel=dram_transfers", "grid=1x1", "bank_policy=fixed", "bytes=16384", "transactions=256"});
  EXPECT_NEAR(256 * 16384 / cycles, 46.7, 1);
}

TEST(Silicon, OneL1StreamsAbout61BytesACycle) {
  for (const char* operation : {"op=read", "op=write"})
    EXPECT_NEAR(256 * 8192 / zone_cycles({"kernel=noc_transfers", operation, "bytes=8192", "transactions=256"}), 61, 1);
}

TEST(Multicast, LinkedPacketsReserveTheirPathOnce) {
  const auto cycles = [](const char* operation) {
    return zone_cycles({"kernel=noc_transfers", operation, "peers=0,0-7,7", "bytes=64", "transactions=64"});
  };
  EXPECT_GT(cycles("op=multicast"), 3 * cycles("op=multicast_linked"));
}

}  // namespace
}  // namespace attnsim::tensix
