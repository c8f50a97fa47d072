// Timing-only runs of large models, against the CPU time and the memory that they may take.
#include <benchmark/benchmark.h>

#include "base/text/text.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

void large_model(benchmark::State& state, const std::string& keys, double most_seconds) {
  constexpr double kMostMib = 500e6 / (1 << 20);
  CliResult run;
  while (state.KeepRunning()) run = run_cli(split("run --timing-only batch=32 " + keys, " "));
  state.counters["cpu_seconds"] = run.cpu_seconds;
  state.counters["peak_mib"] = run.peak_mib;
  if (run.status != 0) {
    state.SkipWithError("the run failed");
  } else if (run.cpu_seconds > most_seconds || run.peak_mib > kMostMib) {
    state.SkipWithError("the run took too much time or memory");
  }
}

void one_run(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseRealTime()->Unit(benchmark::kSecond)->Iterations(1);
}

BENCHMARK_CAPTURE(large_model, qwen3_step, "chip=h100 kernel=step model=qwen3-30b-a3b kv_len=4096", 5)->Apply(one_run);
BENCHMARK_CAPTURE(large_model, deepseek_layer_h100, "chip=h100 kernel=layer model=deepseek-v3", 20)->Apply(one_run);
BENCHMARK_CAPTURE(large_model, deepseek_layer_blackhole, "chip=blackhole kernel=layer model=deepseek-v3", 20)
    ->Apply(one_run);

}  // namespace
}  // namespace attnsim::test
