// The cost of recording, opening and exporting a million events.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <random>

#include "tests/traces/scripted_run.h"
#include "traces/export/export.h"
#include "traces/file/trace_reader.h"
#include "traces/file/trace_writer.h"

namespace attnsim::trace {
namespace {

constexpr std::size_t kEvents = 1'000'000;
constexpr int kCores = 64;

/// One core's share: read a page from DRAM, push it, work on it, pop it, and now and then signal.
void add_core(ScriptedRun& run, int index, const std::vector<ObjectId>& banks, std::mt19937& random) {
  const std::string core = std::to_string(index % 8) + "," + std::to_string(index / 8);
  const ActorId reader = run.add_actor(core, "ncrisc");
  const ActorId compute = run.add_actor(core, "trisc0");
  const ActorId math = run.add_actor(core, "math", ActorKind::kEngine);
  const ObjectId l1 = run.add_object(core, "L1", ObjectKind::kMemory);
  const ObjectId reads = run.add_object(core, "reads", ObjectKind::kCounter);
  const ObjectId ready = run.add_object(core, "semaphore 0");
  const std::array buffers = {run.add_buffer(core, "k", 8), run.add_buffer(core, "v", 8)};
  Cycle now = 0;
  const auto add = [&](Cycle longest_gap, Event event) {
    event.cycle = now += 1 + random() % longest_gap;
    run.record(event);
  };
  const auto barrier = static_cast<std::uint8_t>(WaitKind::kBarrier);
  for (std::int64_t page = 0; run.events.size() < kEvents * (index + 1) / kCores; ++page) {
    const ObjectId buffer = buffers[page % 2];
    const auto level = static_cast<std::int64_t>(random() % 8);
    const std::int64_t transfer = page * kCores + index;
    const auto operation = static_cast<LabelId>(random() % 8);
    add(40, {0, EventKind::kTransferBegin, 0, reader, 0, banks[random() % banks.size()], l1, 2048, transfer});
    add(20, {0, EventKind::kWaitBegin, barrier, reader, 1, reads, kNone, page + 1, page});
    add(20, {0, EventKind::kWaitBegin, 0, compute, 2, buffer, kNone, 1, 0});
    add(600, {.kind = EventKind::kTransferEnd, .actor = reader, .value = transfer});
    add(4, {.kind = EventKind::kWaitEnd, .actor = reader});
    add(20, {0, EventKind::kPush, 0, reader, 3, buffer, kNone, 1, level + 1});
    add(4, {.kind = EventKind::kWaitEnd, .actor = compute});
    add(30, {0, EventKind::kWork, 0, math, 4 + operation.value(), kNone, operation, 16 + 8 * operation});
    add(100, {0, EventKind::kPop, 0, compute, 12, buffer, kNone, 1, level});
    if (page % 8 == 0) add(20, {0, EventKind::kSignal, 1, reader, 13, ready, kNone, 1, page / 8 + 1});
  }
}

/// Random gaps interleave the cores, which compresses worse than a real pipeline's rhythm.
const ScriptedRun& busy_chip() {
  static const ScriptedRun kRun = [] {
    ScriptedRun run;
    std::mt19937 random(1);
    std::vector<ObjectId> banks;
    for (int i = 0; i < 16; ++i) {
      run.add_site("kernel.cpp:" + std::to_string(10 + i), "call();");
      run.add_label("operation " + std::to_string(i));
      if (i < 8) banks.push_back(run.add_object("", "DRAM bank " + std::to_string(i), ObjectKind::kMemory));
    }
    for (int core = 0; core < kCores; ++core) add_core(run, core, banks, random);
    std::stable_sort(run.events.begin(), run.events.end(),
                     [](const Event& a, const Event& b) { return a.cycle < b.cycle; });
    run.events.resize(kEvents);
    return run;
  }();
  return kRun;
}

struct TraceOnDisk {
  TraceOnDisk() { write(); }
  ~TraceOnDisk() { std::filesystem::remove(path); }

  void write() const {
    TraceWriter writer(path, busy_chip());
    busy_chip().play(writer);
    writer.finish();
  }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("attnsim-benchmark-" + std::to_string(getpid()) + ".trace");
};

void trace_write(benchmark::State& state) {
  const TraceOnDisk trace;
  while (state.KeepRunning()) trace.write();
  const auto bytes = std::filesystem::file_size(trace.path);
  state.counters["file_MB"] = static_cast<double>(bytes) / 1e6;
  if (bytes > 15'000'000) state.SkipWithError("a million events take more than 15 MB");
}
BENCHMARK(trace_write)->Unit(benchmark::kMillisecond);

void trace_open(benchmark::State& state) {
  const TraceOnDisk trace;
  while (state.KeepRunning()) benchmark::DoNotOptimize(TraceReader(trace.path).event_count());
}
BENCHMARK(trace_open)->Unit(benchmark::kMillisecond);

template <typename Sink>
void trace_listen(benchmark::State& state) {
  const ScriptedRun& run = busy_chip();
  while (state.KeepRunning()) {
    Sink sink;
    run.play(sink);
  }
}

/// The share of the figures here that is only the fetching of events from memory.
struct Baseline final : EventSink {
  void record(const Event& event) override { benchmark::DoNotOptimize(event.cycle + event.value); }
};
BENCHMARK_TEMPLATE(trace_listen, Baseline)->Unit(benchmark::kMillisecond);
BENCHMARK_TEMPLATE(trace_listen, HangAnalyzer)->Unit(benchmark::kMillisecond);
BENCHMARK_TEMPLATE(trace_listen, EventHash)->Unit(benchmark::kMillisecond);

void trace_export_perfetto(benchmark::State& state) {
  const TraceOnDisk trace;
  const TraceReader reader(trace.path);
  std::ofstream discard("/dev/null");
  while (state.KeepRunning()) export_perfetto(reader, discard, 1350);
}
BENCHMARK(trace_export_perfetto)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace attnsim::trace
