// A GPU's HBM channels against targets with blocking transport.
#include <gmock/gmock.h>
#include <tlm_utils/simple_target_socket.h>

#include <deque>
#include <set>
#include <stdexcept>

#include "tests/support/cli.h"
#include "tests/support/systemc.h"

namespace attnsim::test {
namespace {

using nlohmann::json;
using sc_core::sc_time;
using testing::HasSubstr;
using testing::StartsWith;

using Answer = std::function<void(tlm::tlm_generic_payload& burst, sc_time& delay)>;

Answer answer_after(double nanoseconds, tlm::tlm_response_status status = tlm::TLM_OK_RESPONSE) {
  return [=](tlm::tlm_generic_payload& burst, sc_time& delay) {
    delay += sc_time(nanoseconds, sc_core::SC_NS);
    burst.set_response_status(status);
  };
}

/// With an empty answer it has only the four phases, and its socket makes a b_transport of them that waits.
struct BlockingDram : sc_core::sc_module {
  BlockingDram(const sc_core::sc_module_name& name, Answer how) : sc_module(name), answer(std::move(how)) {
    if (answer) socket.register_b_transport(this, &BlockingDram::take_whole);
    socket.register_nb_transport_fw(this, &BlockingDram::take_phase);
  }
  void take_whole(tlm::tlm_generic_payload& burst, sc_time& delay) {
    (burst.is_read() ? read_bytes : write_bytes) += burst.get_data_length();
    if (burst.is_read()) addresses.insert(burst.get_address());
    answer(burst, delay);
  }
  tlm::tlm_sync_enum take_phase(tlm::tlm_generic_payload& /*burst*/, tlm::tlm_phase& /*phase*/, sc_time& /*delay*/) {
    ++phases;
    return tlm::TLM_COMPLETED;
  }

  tlm_utils::simple_target_socket<BlockingDram> socket{"socket"};
  Answer answer;
  std::set<std::uint64_t> addresses;
  std::uint64_t read_bytes = 0;
  std::uint64_t write_bytes = 0;
  int phases = 0;
};

ChipSetup small_gpu_decode(const std::map<std::string, std::string>& more = {}) {
  ChipSetup setup = {.keys = {{"chip", "h100"}, {"kv_len", "512"}, {"heads", "4"}, {"kv_heads", "2"}}};
  for (const auto& [key, value] : more) setup.keys[key] = value;
  return setup;
}

/// Binds the first `count` channels. Gives the result with what the targets saw, or else the error.
json run_on_blocking_targets(const ChipSetup& setup, const Answer& answer, std::size_t count = SIZE_MAX) {
  return in_own_process([&] {
    ChipModule chip("chip", setup);
    std::deque<BlockingDram> targets;
    for (std::size_t channel = 0; channel < std::min(count, chip.dram_channels()); ++channel)
      chip.bind_dram(channel, targets.emplace_back(("hbm" + std::to_string(channel)).c_str(), answer).socket);
    sc_core::sc_start();
    const std::string error = error_of([&] { chip.outcome(); });
    if (!error.empty()) return json{{"error", error}, {"phases", targets.front().phases}};
    std::array<std::uint64_t, 3> sums{};
    for (const BlockingDram& target : targets) {
      sums[0] += target.read_bytes;
      sums[1] += target.write_bytes;
      sums[2] += target.addresses.size();
    }
    json seen = json::parse(chip.outcome().json);
    seen["targets"] = {{"read", sums[0]}, {"written", sums[1]}, {"addresses", sums[2]}};
    seen["values"] = chip.output();
    return seen;
  });
}

TEST(GpuDram, DoublingTheLatencyChangesTheCyclesAndNoValue) {
  const json quick = run_on_blocking_targets(small_gpu_decode(), answer_after(200));
  const json slow = run_on_blocking_targets(small_gpu_decode(), answer_after(400));
  EXPECT_EQ(slow.at("status"), "ok");
  EXPECT_GT(slow.at("cycles"), quick.at("cycles").get<int>() + 200);
  EXPECT_EQ(slow.at("values"), quick.at("values"));
  EXPECT_TRUE(slow.at("accuracy").is_null());
}

TEST(GpuDram, ATargetThatEqualsTheBuiltInChannelGivesItsCycles) {
  // A latency with no spread and a bandwidth that never limits.
  const ChipSetup setup = small_gpu_decode({{"chip.clock_mhz", "2000"},
                                            {"chip.dram_latency_ns", "200"},
                                            {"chip.dram_latency_spread_ns", "0"},
                                            {"chip.dram_gb_per_s", "1000000"}});
  const json built_in = run_on_blocking_targets(setup, answer_after(200), 0);
  const json external = run_on_blocking_targets(setup, answer_after(200));
  EXPECT_NEAR(external.at("cycles").get<double>(), built_in.at("cycles").get<double>(), 2);
}

TEST(GpuDram, EachMissedByteIsReadOnceAtAnAddressOfItsOwn) {
  const json seen = run_on_blocking_targets(small_gpu_decode(), answer_after(200));
  EXPECT_GE(seen.at("targets").at("read"), 512 * 2 * 128 * 2 * 2);
  EXPECT_EQ(seen.at("targets").at("read"), seen.at("traffic").at("dram_read_bytes"));
  EXPECT_EQ(seen.at("targets").at("read"), 64 * seen.at("targets").at("addresses").get<int>());
  EXPECT_EQ(seen.at("targets").at("written"), 0);
}

TEST(GpuDram, EvictedDirtyLinesAreWritten) {
  const ChipSetup setup = {
      .keys = {{"chip", "h100"}, {"kernel", "elementwise"}, {"earlier_calls", "1000"}, {"chip.l2_bytes", "1048576"}}};
  const json seen = run_on_blocking_targets(setup, answer_after(200));
  EXPECT_EQ(seen.at("status"), "ok");
  EXPECT_GT(seen.at("targets").at("written"), 0);
}

TEST(GpuDram, OneSlowChannelAmongBuiltInOnesHoldsUpTheRun) {
  EXPECT_GT(run_on_blocking_targets(small_gpu_decode(), answer_after(50'000), 1).at("time_us"), 50);
}

TEST(GpuDram, ATargetThatFailsIsNamed) {
  const auto error_with = [](const Answer& answer) {
    return run_on_blocking_targets(small_gpu_decode(), answer, 1).value("error", "");
  };
  const std::string target = "the target 'hbm0.socket' of 'chip.dram_0.port' ";
  EXPECT_THAT(error_with(answer_after(1, tlm::TLM_ADDRESS_ERROR_RESPONSE)),
              AllOf(StartsWith(target + "answers a read of 64 bytes"), HasSubstr("TLM_ADDRESS_ERROR_RESPONSE")));
  EXPECT_THAT(error_with(answer_after(1, tlm::TLM_INCOMPLETE_RESPONSE)),
              StartsWith(target + "has not answered a read of 64 bytes"));
  EXPECT_THAT(error_with([](auto& burst, sc_time& delay) {
                burst.set_response_status(tlm::TLM_OK_RESPONSE);
                delay = sc_core::sc_max_time();
              }),
              AllOf(StartsWith(target + "has not answered"), HasSubstr("within the patience of 1 ms")));
  EXPECT_THAT(error_with([](auto& /*burst*/, auto& /*delay*/) { throw std::out_of_range("no such row"); }),
              AllOf(StartsWith(target + "throws on a read"), HasSubstr("no such row")));
  EXPECT_THAT(error_with([](auto& /*burst*/, auto& /*delay*/) { sc_core::wait(1, sc_core::SC_NS); }),
              StartsWith(target + "calls wait in b_transport"));
}

TEST(GpuDram, ATargetWithOnlyTheFourPhasesIsRefusedAndNeverResumed) {
  const json seen = run_on_blocking_targets(small_gpu_decode(), {}, 1);
  EXPECT_THAT(seen.value("error", ""), HasSubstr("calls wait in b_transport"));
  EXPECT_EQ(seen.at("phases"), 0);
}

TEST(GpuDram, YourOwnKernelRunsOnTargetsToo) {
  const ChipSetup setup = {.scenario = source_path("examples/gpu_kernel/scenario.yaml")};
  EXPECT_EQ(run_on_blocking_targets(setup, answer_after(200)).at("status"), "ok");
}

}  // namespace
}  // namespace attnsim::test
