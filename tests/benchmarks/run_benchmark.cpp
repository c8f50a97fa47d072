// Whole runs of the program, by the clock on the wall.
#include <benchmark/benchmark.h>

#include "base/text/text.h"
#include "tests/support/cli.h"
#include "traces/file/trace_reader.h"

namespace attnsim::test {
namespace {

void whole_run(benchmark::State& state, const std::string& keys, bool traced) {
  const TempDir folder;
  std::vector<std::string> arguments = split("run " + keys, " ");
  if (traced) arguments.insert(arguments.end(), {"--trace", folder.path("trace")});
  while (state.KeepRunning()) {
    if (run_cli(arguments).status != 0) state.SkipWithError("the run failed");
  }
  if (!traced) return;
  state.counters["events"] = static_cast<double>(trace::TraceReader(folder.path("trace")).event_count());
  state.counters["trace_bytes"] = static_cast<double>(std::filesystem::file_size(folder.path("trace")));
}

void by_the_wall(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kMillisecond)->Iterations(5);
}

BENCHMARK_CAPTURE(whole_run, default, "", false)->Apply(by_the_wall);
BENCHMARK_CAPTURE(whole_run, default_traced, "", true)->Apply(by_the_wall);
BENCHMARK_CAPTURE(whole_run, timing_batch_16, "--timing-only batch=16", false)->Apply(by_the_wall);
BENCHMARK_CAPTURE(whole_run, timing_batch_16_traced, "--timing-only batch=16", true)->Apply(by_the_wall);

}  // namespace
}  // namespace attnsim::test
