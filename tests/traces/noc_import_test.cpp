#include "traces/import/noc_import.h"

#include <gmock/gmock.h>

namespace attnsim::trace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Kind = NocCallKind;

/// One processor's recording, from each event's own fields. Its kernel starts at 1000.
NocTrace recording(const std::vector<std::string>& events) {
  std::string json = R"([{"proc":"BRISC","sx":1,"sy":2,"zone":"BRISC-KERNEL","zone_phase":"begin","timestamp":1000})";
  for (const std::string& fields : events) json += R"(,{"proc":"BRISC","sx":1,"sy":2,"noc":"NOC_1",)" + fields + "}";
  return parse_noc_trace(json + "]");
}

TEST(NocImport, CountsFromTheEarliestStartAcrossAProfilerFlush) {
  const NocTrace trace = parse_noc_trace(
      "\xef\xbb\xbf"
      R"([
    {"proc":"NCRISC","sx":1,"sy":1,"zone":"NCRISC-KERNEL","zone_phase":"begin","timestamp":5000000050},
    {"proc":"NCRISC","sx":1,"sy":1,"noc":"NOC_0","type":"READ","dx":0,"dy":7,"num_bytes":2048,"timestamp":5000000200},
    {"proc":"NCRISC","sx":1,"sy":1,"noc":"NOC_0","type":"READ_BARRIER_START","dx":-1,"timestamp":5000000300},
    {"proc":"","sx":1,"sy":1,"zone":"PROFILER-NOC-QUICK-SEND","zone_phase":"begin","timestamp":5000000400},
    {"proc":"NCRISC","sx":1,"sy":1,"zone":"NCRISC-KERNEL","zone_phase":"begin","timestamp":5000000050},
    {"proc":"NCRISC","sx":1,"sy":1,"noc":"NOC_0","type":"READ_BARRIER_END","timestamp":5000000900},
    {"proc":"BRISC","sx":1,"sy":1,"zone":"BRISC-KERNEL","zone_phase":"begin","timestamp":5000000000}])");
  EXPECT_EQ(trace.span, 900U);
  EXPECT_EQ(trace.profiler_flushes, 1U);
  ASSERT_EQ(trace.streams.size(), 2U);
  EXPECT_TRUE(trace.streams[0].calls.empty());
  EXPECT_EQ(trace.streams[1].processor, "ncrisc");
  EXPECT_THAT(trace.streams[1].calls, ElementsAre(NocCall{.target = {0, 7}, .bytes = 2048, .cycle = 200},
                                                  NocCall{.kind = Kind::kReadBarrier, .cycle = 300, .end = 900}));
}

TEST(NocImport, ReadsAndWritesKeepSeparateStates) {
  const NocTrace trace = recording({R"("type":"READ_SET_STATE","dx":3,"dy":4,"num_bytes":64,"timestamp":1010)",
                                    R"("type":"WRITE_SET_STATE","dx":5,"dy":6,"vc":1,"timestamp":1020)",
                                    R"("type":"READ_WITH_STATE","dx":0,"dy":0,"num_bytes":0,"timestamp":1030)",
                                    R"("type":"WRITE_WITH_STATE","num_bytes":32,"timestamp":1040)"});
  EXPECT_THAT(trace.streams.at(0).calls, ElementsAre(NocCall{Kind::kRead, 1, -1, {3, 4}, {}, 64, 30},
                                                     NocCall{Kind::kWrite, 1, 1, {5, 6}, {}, 32, 40}));
}

TEST(NocImport, KnowsMulticastsAndSemaphores) {
  const NocTrace trace = recording({R"("type":"WRITE_MULTICAST","mcast_start_x":4,"mcast_start_y":3,"mcast_end_x":2,)"
                                    R"("mcast_end_y":1,"vc":4,"num_bytes":512,"timestamp":1010)",
                                    R"("type":"SEMAPHORE_INC","dx":2,"dy":2,"timestamp":1020)",
                                    R"("type":"SEMAPHORE_WAIT","timestamp":1030)"});
  EXPECT_THAT(trace.streams.at(0).calls, ElementsAre(NocCall{Kind::kMulticast, 1, 4, {4, 3}, {2, 1}, 512, 10},
                                                     NocCall{Kind::kAtomicIncrement, 1, -1, {2, 2}, {}, 4, 20},
                                                     NocCall{.kind = Kind::kSemaphoreWait, .noc = 1, .cycle = 30}));
  EXPECT_EQ(trace.span, 30U);
}

TEST(NocImport, NamesEveryUnknownType) {
  EXPECT_THAT(
      [] {
        recording({R"("type":"TELEPORT")", R"("type":"FABRIC_WRITE")"});
      },
      ThrowsMessage<UnknownNocEvent>(HasSubstr("FABRIC_WRITE, TELEPORT")));
}

TEST(NocImport, SaysWhatIsMalformed) {
  const auto throws = [](const char* reason) { return ThrowsMessage<TraceError>(HasSubstr(reason)); };
  EXPECT_THAT([] { parse_noc_trace("[{"); }, throws("not valid JSON"));
  EXPECT_THAT([] { parse_noc_trace("{}"); }, throws("one JSON array"));
  EXPECT_THAT([] { parse_noc_trace("[]"); }, throws("no events"));
  EXPECT_THAT([] { recording({R"("type":"READ","dx":"0","dy":1,"timestamp":1010)"}); },
              throws("event 2 of the NoC trace: 'dx'"));
  EXPECT_THAT([] { recording({R"("type":"WRITE_FLUSH","timestamp":18446744073709551615)"}); }, throws("'timestamp'"));
  EXPECT_THAT([] { recording({R"("type":"READ_WITH_STATE","timestamp":1010)"}); }, throws("never set"));
}

}  // namespace
}  // namespace attnsim::trace
