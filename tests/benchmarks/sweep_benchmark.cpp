// Whole sweeps, with the processor time and the peak memory of all their processes.
#include <benchmark/benchmark.h>

#include "base/text/text.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

void whole_sweep(benchmark::State& state, const std::string& words) {
  const TempDir folder;
  while (state.KeepRunning()) {
    const CliResult run = run_cli(split("sweep --timing-only --out " + folder.path("out.csv") + " " + words, " "));
    if (run.status != 0) state.SkipWithError("the sweep failed");
    state.counters["cpu_seconds"] = run.cpu_seconds;
    state.counters["largest_process_mib"] = run.peak_mib;
  }
}

void once_by_the_wall(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kSecond)->Iterations(1);
}

// One point in ten is simulated, and the others are refused.
const std::string kTiny = "heads=1 head_dim=32 kv_len=32 grid=1x1 --vary page_size=0..9 ";

BENCHMARK_CAPTURE(
    whole_sweep, decode_360,
    "--vary kv_len=1k..32k*2 --vary block_tiles=2..32*2 --vary page_size=0,32..512*2 --vary cb_blocks=2,4")
    ->Apply(once_by_the_wall);
BENCHMARK_CAPTURE(whole_sweep, tiny_1000, kTiny + "--vary seed=1..100")->Apply(once_by_the_wall);
BENCHMARK_CAPTURE(whole_sweep, tiny_100000, kTiny + "--vary seed=1..10000")->Apply(once_by_the_wall);

}  // namespace
}  // namespace attnsim::test
