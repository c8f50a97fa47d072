#include <benchmark/benchmark.h>

#include "traces/hang.h"

namespace attnsim::trace {
namespace {

void analyze_pushes(benchmark::State& state) {
  HangAnalyzer analyzer;
  Event push{.kind = EventKind::kPush, .actor = 0, .amount = 1};
  while (state.KeepRunning()) {
    push.object = ++push.cycle % 1024;
    analyzer.record(push);
  }
}
BENCHMARK(analyze_pushes);

}  // namespace
}  // namespace attnsim::trace
