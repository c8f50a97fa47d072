// The trace file and its exports.
#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <protozero/pbf_reader.hpp>
#include <random>
#include <set>
#include <sstream>

#include "tests/traces/sample_run.h"
#include "traces/events/text.h"
#include "traces/export/export.h"
#include "traces/file/encoding/blocks.h"
#include "traces/file/encoding/event_codec.h"
#include "traces/file/encoding/fields.h"
#include "traces/file/trace_writer.h"

namespace attnsim::trace {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kSample = ATTNSIM_SOURCE_DIR "/tests/traces/samples/version1.trace";

std::string contents_of(const fs::path& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

template <typename Source>
std::vector<Event> events_of(const Source& source) {
  ScriptedRun copy;
  source.play(copy);
  return copy.events;
}

/// A file with sound checksums around any content.
std::string forge(const std::vector<std::pair<BlockType, std::string>>& blocks) {
  std::string file = file_header();
  BlockEncoder encoder;
  for (const auto& [type, content] : blocks) file += encoder.encode(type, content);
  return file;
}

TraceReader trace_of(const std::vector<Event>& events) {
  return TraceReader::from_bytes(forge({{BlockType::kEvents, encode_events(events)}}));
}

std::string numbers(const std::vector<std::uint64_t>& values) {
  std::string bytes;
  for (const std::uint64_t value : values) append_number(bytes, value);
  return bytes;
}

std::string refusal_of(const std::string& bytes) {
  try {
    TraceReader::from_bytes(bytes);
    return "opened";
  } catch (const TraceError& error) {
    return error.what();
  }
}

class TraceFile : public testing::Test {
 protected:
  TraceFile() { fs::create_directories(folder); }
  ~TraceFile() override { fs::remove_all(folder); }

  fs::path folder = fs::temp_directory_path() / ("attnsim-trace-test-" + std::to_string(getpid()));
  fs::path path = folder / "run.trace";
  ScriptedRun run = sample_run();
};

TEST_F(TraceFile, VersionOneSampleOpensWhole) {
  const TraceReader trace(kSample);
  EventHash hash;
  run.play(hash);
  EXPECT_EQ(trace.version(), 1U);
  EXPECT_TRUE(trace.complete());
  EXPECT_EQ(trace.event_hash(), hash.value());
  EXPECT_EQ(trace.event_count(), 17U);
  EXPECT_EQ(trace.last_cycle(), 160U);
  EXPECT_EQ(events_of(trace), events_of(run));
  EXPECT_THAT(trace.attachments(),
              ElementsAre(testing::Pair("result.json", "{}"), testing::Pair("scenario.yaml", "chip: blackhole\n")));
  EXPECT_EQ(trace.actor(2).kind, ActorKind::kEngine);
  EXPECT_EQ(trace.object(0).capacity, 2);
  EXPECT_EQ(trace.site(0).text, "noc_async_read(from, to, 2048);");
  EXPECT_EQ(trace.label(1), "matmul");
  HangAnalyzer analyzer;
  trace.play(analyzer);
  EXPECT_EQ(analyzer.explain(trace).roots.at(0).message, run.explain().roots.at(0).message);
}

TEST_F(TraceFile, AnyEventsAndAttachmentsComeBackUnchanged) {
  std::mt19937_64 random(1);
  const auto number = [&] { return static_cast<std::int64_t>(random()) >> random() % 64; };
  for (int i = 0; i < 50'000; ++i) {
    run.record({random(), static_cast<EventKind>(random() % 20), static_cast<std::uint8_t>(i), i % 3U, kNone,
                i % 5U - 1, i % 3U, number(), number()});
  }
  const std::map<std::string, std::string> attachments = {
      {"../zeros", std::string(3'000'000, '\0')}, {"empty", ""}, {"result.json", "new"}};
  TraceWriter writer(path, run);
  writer.attach("result.json", "old");
  run.play(writer);
  for (const auto& [name, bytes] : attachments) writer.attach(name, bytes);
  writer.finish();
  const TraceReader trace(path);
  EXPECT_TRUE(events_of(trace) == events_of(run));
  EXPECT_TRUE(trace.attachments() == attachments);
  EXPECT_EQ(trace.event_hash(), writer.event_hash());
  EXPECT_THROW(writer.record({}), std::logic_error);
}

TEST_F(TraceFile, EveryCutOpensWithAStartOfTheEventsAndTheirNames) {
  for (int i = 0; i < 200; ++i) run.finish(run.add_actor("2,2", "worker"));
  TraceWriter writer(path, run);
  writer.attach("chip.yaml", "name: test");
  run.play(writer);
  writer.finish();
  const std::string whole = contents_of(path);
  const std::vector<Event> all = events_of(run);
  std::set<std::size_t> counts;
  for (std::size_t size = file_header().size(); size < whole.size(); ++size) {
    const TraceReader trace = TraceReader::from_bytes(whole.substr(0, size));
    const std::vector<Event> events = events_of(trace);
    ASSERT_FALSE(trace.complete() || trace.event_hash());
    ASSERT_TRUE(std::equal(events.begin(), events.end(), all.begin()));
    for (const auto& [name, bytes] : trace.attachments()) ASSERT_EQ(bytes, "name: test");
    for (const Event& event : events) ASSERT_EQ(trace.actor(event.actor).name, run.actor(event.actor).name);
    counts.insert(trace.event_count());
  }
  EXPECT_THAT(counts, ElementsAre(0, 32, 96, 217));
}

TEST_F(TraceFile, EveryChangedByteIsNoticed) {
  const std::string whole = contents_of(kSample);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string damaged = whole;
    damaged[i] ^= 4;
    ASSERT_THAT(refusal_of(damaged), HasSubstr(i < kMagic.size() ? "not an attnsim trace" : "is corrupted")) << i;
  }
  EXPECT_THAT(refusal_of(whole + "x"), HasSubstr("other bytes follow its end"));
}

TEST_F(TraceFile, OtherFilesAreRefusedWithTheReason) {
  EXPECT_THAT(refusal_of(""), HasSubstr("is empty"));
  EXPECT_THAT(refusal_of("chip: blackhole"), HasSubstr("not an attnsim trace"));
  EXPECT_THAT(refusal_of(file_header().substr(0, 10)), HasSubstr("cut short within its header"));
  EXPECT_THAT(refusal_of(file_header(2)), HasSubstr("version 2, but this attnsim reads up to version 1"));
  EXPECT_THAT([&] { return TraceReader(path); }, ThrowsMessage<TraceError>(HasSubstr("No such file")));
  EXPECT_THAT([&] { return TraceReader(folder); }, ThrowsMessage<TraceError>(HasSubstr("not a regular file")));
}

TEST_F(TraceFile, ForgedSizesAllocateNothing) {
  EXPECT_THAT(refusal_of(forge({{BlockType::kEvents, numbers({1ULL << 40})}})), HasSubstr("above its limit"));
  EXPECT_THAT(refusal_of(forge({{BlockType::kNames, numbers({3, 0, 900})}})), HasSubstr("runs past its block"));
  EXPECT_THAT(refusal_of(forge({{BlockType::kNames, std::string(kMaxBlockBytes + 1, '\0')}})),
              HasSubstr("larger than"));
  EXPECT_THAT(refusal_of(forge({{BlockType::kAttachment, numbers({0, 1ULL << 40})}})), HasSubstr("above its limit"));
  EXPECT_THAT(refusal_of(forge({{BlockType::kEnd, numbers({0, 1})}})), HasSubstr("do not match their hash"));
  EXPECT_TRUE(TraceReader::from_bytes(forge({{BlockType::kAttachment, numbers({0, kMaxAttachedBytes})}}))
                  .attachments()
                  .empty());
}

TEST_F(TraceFile, UnknownIdsGetPlaceholders) {
  const TraceReader trace = trace_of({});
  EXPECT_EQ(trace.actor(7).name, "actor 7");
  EXPECT_EQ(trace.object(8).name, "object 8");
  EXPECT_EQ(trace.label(9), "label 9");
  EXPECT_EQ(trace.site(10).source, "");
}

TEST_F(TraceFile, ExistingFileSurvivesUntilTheFirstEvent) {
  std::ofstream(path) << "precious";
  TraceWriter(path, run).attach("scenario.yaml", "chip: blackhole");
  EXPECT_EQ(contents_of(path), "precious");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);

  TraceWriter(path, run).record(run.events.front());
  const TraceReader trace(path);
  EXPECT_FALSE(trace.complete());
  EXPECT_EQ(trace.event_count(), 1U);
}

TEST_F(TraceFile, WriteErrorsThrow) {
  EXPECT_THAT([&] { TraceWriter(folder / "absent/run.trace", run).finish(); },
              ThrowsMessage<InputError>(HasSubstr("No such file")));
  EXPECT_THAT([&] { TraceWriter(folder, run).finish(); }, ThrowsMessage<InputError>(HasSubstr("Is a directory")));
  EXPECT_THAT([&] { TraceWriter("/dev/full", run).finish(); }, ThrowsMessage<InputError>(HasSubstr("No space left")));
}

TEST(TraceExport, JsonLinesHaveNamesInPlaceOfIds) {
  std::stringstream out;
  export_jsonl(TraceReader(kSample), out);
  std::vector<std::string> lines;
  for (std::string line; std::getline(out, line);) lines.push_back(line);
  ASSERT_EQ(lines.size(), 17U);
  EXPECT_EQ(lines[2], R"({"cycle":30,"kind":"transfer_begin","detail":"read","core":"0,0","actor":"ncrisc",)"
                      R"("source":"reader.cpp:7","object":"DRAM bank 3","target_core":"0,0","target":"L1",)"
                      R"("amount":2048,"value":1})");
  EXPECT_THAT(lines[6], HasSubstr("\"object\":\"my \\\"k\\\" $end \uFFFD\""));
}

TEST(TraceExport, VcdHasLevelsUnderSafeNames) {
  std::ostringstream out;
  export_vcd(TraceReader(kSample), out, 500);
  EXPECT_THAT(out.str(), HasSubstr("$scope module core_0_0 $end\n$var integer 64 B my__k___end__ $end\n"));
  EXPECT_THAT(out.str(), HasSubstr("b0 B\nbx C\n$end\n#140000\nb1000110 A\nb1 B\n#200000\nb1100100 A\nb101 C\n"));
  EXPECT_THAT(out.str(), HasSubstr(std::string(64, '1') + " B\n#320000\n"));
}

/// Each TrackEvent as "nanoseconds type", followed by its counter value or flow.
std::vector<std::string> perfetto_events(const TraceReader& trace) {
  std::ostringstream out;
  export_perfetto(trace, out, 500);
  const std::string bytes = out.str();
  const std::vector<std::string> types = {"", " begin", " end", " instant", " counter "};
  std::vector<std::string> events;
  for (protozero::pbf_reader packets(bytes); packets.next();) {
    protozero::pbf_reader packet = packets.get_message();
    if (!packet.next(8)) continue;
    std::string& text = events.emplace_back(std::to_string(packet.get_uint64()));
    packet.next(11);
    for (protozero::pbf_reader event = packet.get_message(); event.next();) {
      switch (event.tag()) {
        case 9: text += types.at(event.get_enum()); break;
        case 30: text += std::to_string(event.get_int64()); break;
        case 47: text += " opens flow " + std::to_string(event.get_fixed64()); break;
        case 48: text += " closes flow " + std::to_string(event.get_fixed64()); break;
        default: event.skip();
      }
    }
  }
  return events;
}

TEST(TraceExport, PerfettoHasSlicesCountersAndFlows) {
  EXPECT_THAT(perfetto_events(TraceReader(kSample)),
              testing::IsSupersetOf({"40 begin", "60 instant opens flow 1", "80 begin", "100 instant closes flow 1",
                                     "120 end", "140 counter 1", "160 end", "180 begin", "212 end", "220 counter -1",
                                     "300 begin", "320 end"}));
}

TEST_F(TraceFile, PerfettoShowsThatALaunchEmptiesItsCoresBuffers) {
  ScriptedRun launches;
  const ActorId here = launches.add_actor("0,0", "ncrisc");
  const ActorId elsewhere = launches.add_actor("1,0", "ncrisc");
  launches.push(here, "reader.cpp:1", launches.add_buffer("0,0", "left full", 2), 2, 2);
  launches.then({.kind = EventKind::kStart, .actor = elsewhere});
  launches.then({.kind = EventKind::kStart, .actor = here});
  TraceWriter writer(path, launches);
  launches.play(writer);
  writer.finish();
  EXPECT_THAT(perfetto_events(TraceReader(path)),
              ElementsAre("20 counter 2", "40 instant", "60 counter 0", "60 instant"));
}

TEST(TraceExport, PerfettoSlicesBalanceWhenEventsDoNot) {
  const TraceReader trace = trace_of({{.cycle = 1, .kind = EventKind::kWaitEnd},
                                      {.cycle = 1, .kind = EventKind::kZoneEnd},
                                      {.cycle = 2, .kind = EventKind::kZoneBegin},
                                      {.cycle = 3, .kind = EventKind::kWork, .amount = 10},
                                      {.cycle = 5, .kind = EventKind::kWork, .amount = 10}});
  EXPECT_THAT(perfetto_events(trace), ElementsAre("4 begin", "6 begin", "10 end", "10 begin", "30 end", "30 end"));
}

TEST(TraceExport, FailedStreamAndBadClockThrow) {
  std::ofstream full("/dev/full");
  std::ostringstream out;
  EXPECT_THROW(export_jsonl(TraceReader(kSample), full), TraceError);
  EXPECT_THROW(export_vcd(TraceReader(kSample), out, 0), TraceError);
}

TEST(Printable, KeepsCharactersAndReplacesTheRest) {
  EXPECT_EQ(printable("\u00e9\u20ac\U0001F600\tx"), "\u00e9\u20ac\U0001F600 x");
  EXPECT_EQ(printable("\xc0\x80|\xc2\x9b|\xe2\x82"), "\uFFFD|\uFFFD|\uFFFD");
}

}  // namespace
}  // namespace attnsim::trace
