// A Tensix chip's DRAM channels against targets that use the base protocol in each of its legal ways.
#include <gmock/gmock.h>

#include <deque>
#include <map>

#include "tests/support/rig.h"
#include "tests/support/systemc.h"

namespace attnsim::test {
namespace {

using nlohmann::json;
using sc_core::sc_time;
using sc_core::sc_time_stamp;
using testing::HasSubstr;

/// How a target plays the four phases.
enum class Style : std::uint8_t {
  kEachPhaseByItsOwnCall,
  kEndRequestReturned,
  kPhasesAnnotatedAhead,
  kNoEndRequest,
  kResponseReturned,
  kCompletedAtOnce,
};

struct Behaviour {
  Style style = Style::kEachPhaseByItsOwnCall;
  double latency_ns = 100;
  bool answers_early_bursts_late = false;
  bool ignores_reads = false;
  bool ignores_writes = false;
  bool ends_requests_twice = false;
  tlm::tlm_response_status status = tlm::TLM_OK_RESPONSE;
};

/// Takes a burst each nanosecond where its style lets it, and counts the initiator's breaches of the protocol.
/// Its socket is wider than the chip's.
class ScriptedDram : public sc_core::sc_module, tlm::tlm_fw_transport_if<> {
 public:
  tlm::tlm_target_socket<256> socket{"socket"};
  int breaches = 0;
  int open = 0;
  int most_open = 0;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> reads;  ///< Addresses and lengths.

  ScriptedDram(const sc_core::sc_module_name& name, Behaviour behaviour) : sc_module(name), behaviour_(behaviour) {
    socket.bind(*this);
    SC_METHOD(send_due_phases);
    sensitive << due_;
  }

 private:
  using SC_CURRENT_USER_MODULE = ScriptedDram;
  using Payload = tlm::tlm_generic_payload;

  tlm::tlm_sync_enum nb_transport_fw(Payload& burst, tlm::tlm_phase& phase, sc_time& delay) override {
    if (phase == tlm::END_RESP) {
      --open;
      is_responding_ = false;
      due_.notify(sc_core::SC_ZERO_TIME);
      return tlm::TLM_ACCEPTED;
    }
    note_request(burst, phase, delay);
    if (burst.is_read() ? behaviour_.ignores_reads : behaviour_.ignores_writes) return tlm::TLM_ACCEPTED;
    const sc_time bus(1, sc_core::SC_NS);
    sc_time latency(behaviour_.latency_ns, sc_core::SC_NS);
    if (behaviour_.answers_early_bursts_late && ++requests_ == 1) latency *= 50;
    const bool ends_request = behaviour_.style <= Style::kPhasesAnnotatedAhead;
    request_ends_ = sc_time_stamp() + (ends_request ? bus : latency);
    burst.set_response_status(behaviour_.status);
    switch (behaviour_.style) {
      case Style::kEachPhaseByItsOwnCall: plan(burst, tlm::END_REQ, bus); break;
      case Style::kPhasesAnnotatedAhead: plan(burst, tlm::END_REQ, {}, bus); break;
      case Style::kNoEndRequest: break;
      case Style::kEndRequestReturned:
        if (behaviour_.ends_requests_twice) plan(burst, tlm::END_REQ, {});
        plan(burst, tlm::BEGIN_RESP, latency);
        phase = tlm::END_REQ;
        delay = bus;
        return tlm::TLM_UPDATED;
      case Style::kResponseReturned:
        phase = tlm::BEGIN_RESP;
        delay = latency;
        return tlm::TLM_UPDATED;
      case Style::kCompletedAtOnce:
        --open;
        delay = latency;
        return tlm::TLM_COMPLETED;
    }
    const sc_time ahead = behaviour_.style == Style::kPhasesAnnotatedAhead ? bus / 2 : sc_time();
    plan(burst, tlm::BEGIN_RESP, latency - ahead, ahead);
    return tlm::TLM_ACCEPTED;
  }

  void note_request(const Payload& burst, const tlm::tlm_phase& phase, const sc_time& delay) {
    const bool is_well_formed = phase == tlm::BEGIN_REQ && burst.has_mm() && burst.get_ref_count() == 1 &&
                                burst.get_data_ptr() != nullptr &&
                                burst.get_streaming_width() == burst.get_data_length() &&
                                burst.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE;
    if (!is_well_formed || sc_time_stamp() + delay < request_ends_) ++breaches;
    most_open = std::max(most_open, ++open);
    if (burst.is_read()) reads.emplace_back(burst.get_address(), burst.get_data_length());
  }

  struct Call {
    Payload* burst;
    tlm::tlm_phase phase;
    sc_time annotated;
  };

  void plan(Payload& burst, tlm::tlm_phase phase, const sc_time& after, const sc_time& annotated = {}) {
    calls_.emplace(sc_time_stamp() + after, Call{&burst, phase, annotated});
    due_.notify(after);
  }

  void send_due_phases() {
    for (auto due = calls_.begin(); due != calls_.end();) {
      if (due->first > sc_time_stamp()) return due_.notify(due->first - sc_time_stamp());
      Call call = due->second;
      if (call.phase == tlm::BEGIN_RESP && std::exchange(is_responding_, true)) {
        ++due;
        continue;
      }
      due = calls_.erase(due);
      socket->nb_transport_bw(*call.burst, call.phase, call.annotated);
    }
  }

  void b_transport(Payload& /*burst*/, sc_time& /*delay*/) override { ++breaches; }
  bool get_direct_mem_ptr(Payload& /*burst*/, tlm::tlm_dmi& /*grant*/) override { return false; }
  unsigned transport_dbg(Payload& /*burst*/) override { return 0; }

  Behaviour behaviour_;
  int requests_ = 0;
  sc_time request_ends_;
  bool is_responding_ = false;
  std::multimap<sc_time, Call> calls_;
  sc_core::sc_event due_;
};

/// Binds a target to every channel, and gives the result with what the first target saw.
json run_on_targets(const ChipSetup& setup, Behaviour behaviour, DramOptions (*options)() = nullptr) {
  return in_own_process([&] {
    ChipModule chip("chip", setup);
    std::deque<ScriptedDram> targets;
    for (std::size_t channel = 0; channel < chip.dram_channels(); ++channel) {
      ScriptedDram& target = targets.emplace_back(("memory" + std::to_string(channel)).c_str(), behaviour);
      chip.bind_dram(channel, target.socket, options != nullptr ? options() : DramOptions());
    }
    sc_core::sc_start();
    const std::string error = error_of([&] { chip.outcome(); });
    if (!error.empty()) return json{{"error", error}};
    json seen = json::parse(chip.outcome().json);
    error_of([&] { seen["output"] = chip.output(); });
    const ScriptedDram& first = targets.front();
    seen["target"] = {
        {"breaches", first.breaches}, {"open", first.open}, {"most_open", first.most_open}, {"reads", first.reads}};
    return seen;
  });
}

json run_rig_on_targets(const Rig& rig, Behaviour behaviour, DramOptions (*options)() = nullptr) {
  const TempDir folder;
  return run_on_targets({.scenario = rig.write_to(folder).at(1)}, behaviour, options);
}

/// One tile from bank 0, which is 32 bursts.
const Rig kOneRead = {.reader = "load_tile(0, get_write_ptr(0));"};
/// On Blackhole's clock, 200 ns are 270 cycles.
constexpr int kCyclesIn200Ns = 270;

class TlmDramStyle : public testing::TestWithParam<Style> {};

TEST_P(TlmDramStyle, ALongerLatencyAddsItsCyclesOnceForEachBurstThatCannotOverlap) {
  const json quick = run_rig_on_targets(kOneRead, {.style = GetParam(), .latency_ns = 200});
  const json slow = run_rig_on_targets(kOneRead, {.style = GetParam(), .latency_ns = 400});
  const bool overlaps = GetParam() <= Style::kPhasesAnnotatedAhead;
  EXPECT_EQ(quick.at("status"), "ok");
  EXPECT_EQ(slow.at("cycles").get<int>() - quick.at("cycles").get<int>(), kCyclesIn200Ns * (overlaps ? 1 : 32));
  EXPECT_EQ(quick.at("target").at("most_open"), overlaps ? 32 : 1);
  EXPECT_EQ(quick.at("target").at("breaches"), 0);
  EXPECT_EQ(quick.at("target").at("open"), 0);
}

INSTANTIATE_TEST_SUITE_P(BaseProtocol, TlmDramStyle,
                         testing::Values(Style::kEachPhaseByItsOwnCall, Style::kEndRequestReturned,
                                         Style::kPhasesAnnotatedAhead, Style::kNoEndRequest, Style::kResponseReturned,
                                         Style::kCompletedAtOnce));

TEST(TlmDram, AttentionKeepsItsValuesAndItsTraffic) {
  const ChipSetup setup = {.keys = {{"chip", "blackhole_p100"},
                                    {"kernel", "flash_decode"},
                                    {"kv_len", "512"},
                                    {"heads", "2"},
                                    {"kv_heads", "1"}}};
  const json built_in = in_own_process([&] {
    ChipModule chip("chip", setup);
    sc_core::sc_start();
    json seen = json::parse(chip.outcome().json);
    seen["output"] = chip.output();
    return seen;
  });
  const json external = run_on_targets(setup, {.answers_early_bursts_late = true});
  EXPECT_EQ(external.at("status"), "ok");
  EXPECT_GT(external.at("cycles"), built_in.at("cycles"));
  EXPECT_EQ(external.at("output"), built_in.at("output"));
  EXPECT_EQ(external.at("traffic").at("dram_read_bytes"), built_in.at("traffic").at("dram_read_bytes"));
  EXPECT_FALSE(built_in.at("accuracy").is_null());
  EXPECT_TRUE(external.at("accuracy").is_null());
}

TEST(TlmDram, AnAccessBecomesTheAlignedBurstsThatItTouches) {
  const Rig rig = {.reader =
                       "noc_async_read(src.get_noc_addr(0, 192), get_write_ptr(0), 128); noc_async_read_barrier();"};
  const json seen =
      run_rig_on_targets(rig, {}, [] { return DramOptions{.burst_bytes = 256, .base_address = 1ULL << 40}; });
  constexpr std::uint64_t kFirstBuffer = (1ULL << 40) + (1 << 20);
  EXPECT_EQ(seen.at("target").at("reads"), json({{kFirstBuffer, 256}, {kFirstBuffer + 256, 256}}));
}

TEST(TlmDram, NoMoreBurstsAreOpenThanAllowed) {
  const json seen = run_rig_on_targets(kOneRead, {}, [] { return DramOptions{.max_open_bursts = 5}; });
  EXPECT_EQ(seen.at("status"), "ok");
  EXPECT_EQ(seen.at("target").at("most_open"), 5);
}

TEST(TlmDram, WritesToOneBankLandInOrderThoughTheTargetAnswersOutOfOrder) {
  const Rig rig = {.reader = R"(
    const uint32_t l1 = get_write_ptr(0);
    *word_at(l1) = 1;
    *word_at(l1 + 64) = 2;
    noc_async_write(l1, dst.get_noc_addr(0), 4);
    noc_async_write(l1 + 64, dst.get_noc_addr(0), 4);
    noc_async_write_barrier();
    noc_async_read(dst.get_noc_addr(0), l1 + 128, 4);
    noc_async_read_barrier();
    ASSERT(*word_at(l1 + 128) == 2);)"};
  const json seen = run_rig_on_targets(rig, {.answers_early_bursts_late = true});
  EXPECT_EQ(seen.at("status"), "ok") << seen.at("findings");
}

TEST(TlmDram, ATargetThatNeverAnswersIsNamedInTheHang) {
  const json seen = run_rig_on_targets({.reader = feed_tiles(), .writer = drain_tiles(0)}, {.ignores_reads = true});
  EXPECT_EQ(seen.at("status"), "deadlock");
  ASSERT_EQ(seen.at("hang").size(), 1);
  EXPECT_EQ(seen.at("hang").at(0).at("cause"), "dram_never_answers");
  EXPECT_THAT(seen.at("findings").at(0).value("message", ""),
              HasSubstr("the target 'memory0.socket' of 'chip.dram_0.port' has not answered a read of 64 bytes"));
  EXPECT_THAT(seen.at("findings").at(0).value("source", ""), testing::StartsWith("reader.cpp:"));
}

TEST(TlmDram, AnUnansweredWriteIsAHangEvenIfNoKernelWaitsForIt) {
  const Rig rig = {.reader =
                       "load_tile(0, get_write_ptr(0)); noc_async_write_tile(0, dst, get_write_ptr(0)); "
                       "noc_async_writes_flushed();"};
  const json seen = run_rig_on_targets(rig, {.ignores_writes = true});
  EXPECT_EQ(seen.at("status"), "deadlock");
  EXPECT_THAT(seen.at("hang").at(0).value("message", ""), HasSubstr("has not answered a write"));
}

TEST(TlmDram, ASlowTargetIsWaitedForAsLongAsThePatienceLasts) {
  EXPECT_EQ(run_rig_on_targets(kOneRead, {.latency_ns = 9e5}).at("status"), "ok");
  EXPECT_EQ(run_rig_on_targets(kOneRead, {.latency_ns = 2e6}).at("status"), "deadlock");
  const auto patient = [] { return DramOptions{.patience = sc_time(3, sc_core::SC_MS)}; };
  EXPECT_EQ(run_rig_on_targets(kOneRead, {.latency_ns = 2e6}, patient).at("status"), "ok");
}

TEST(TlmDram, AnErrorResponseEndsTheRunWithTheTargetAndTheAddress) {
  EXPECT_EQ(run_rig_on_targets(kOneRead, {.status = tlm::TLM_ADDRESS_ERROR_RESPONSE}).at("error"),
            "the target 'memory0.socket' of 'chip.dram_0.port' answers a read of 64 bytes at 0x100000 with "
            "TLM_ADDRESS_ERROR_RESPONSE");
}

TEST(TlmDram, APhaseOutOfTurnEndsTheRun) {
  const json seen = run_rig_on_targets(kOneRead, {.style = Style::kEndRequestReturned, .ends_requests_twice = true});
  EXPECT_THAT(seen.value("error", ""), HasSubstr("breaks the base protocol: it sends END_REQ out of turn"));
}

TEST(TlmDram, ImpossibleBindingsAreRefused) {
  const json errors = in_own_process([] {
    ChipModule chip("chip", {.keys = {{"kv_len", "256"}}});
    ScriptedDram target("memory", {});
    const auto error_of_binding = [&](std::size_t channel, const DramOptions& options) {
      return error_of([&] { chip.bind_dram(channel, target.socket, options); });
    };
    return json{error_of_binding(8, {}), error_of_binding(0, {.burst_bytes = 48}), error_of_binding(0, {}),
                error_of_binding(0, {})};
  });
  EXPECT_EQ(errors, json({"'chip' has 8 DRAM channels, so no channel 8",
                          "burst_bytes must be a power of two up to 65536, not 48", "",
                          "'chip.dram_0.port' is already bound to 'memory.socket'"}));
}

}  // namespace
}  // namespace attnsim::test
