// The tile arithmetic and format conversions, a tile at a time.
#include <benchmark/benchmark.h>

#include "models/common/numbers/codec.h"
#include "models/common/numbers/math/tile_math.h"
#include "models/common/numbers/math/vector_math.h"
#include "models/common/numbers/normal.h"

namespace attnsim {
namespace {

template <typename Operation>
void time_tiles(benchmark::State& state, Operation operation) {
  Tile input;
  Tile output;
  fill_normal(1, 0, input.values);
  while (state.KeepRunning()) {
    operation(input, output);
    benchmark::DoNotOptimize(output);
  }
}

void tile_matmul(benchmark::State& state) {
  time_tiles(state, [](const Tile& input, Tile& output) { matmul_accumulate(input, input, Fidelity::kHiFi4, output); });
  state.counters["FLOP"] = {2.0 * kTileValues * kTileSide, benchmark::Counter::kIsIterationInvariantRate};
}

void tile_transpose(benchmark::State& state) {
  time_tiles(state, [](const Tile& /*input*/, Tile& output) { transpose(output); });
}

void tile_exp(benchmark::State& state) {
  time_tiles(state,
             [](const Tile& input, Tile& output) { apply({.function = VectorFunction::kExp}, input, input, output); });
}

void tile_round_trip(benchmark::State& state, DataFormat format) {
  std::array<std::uint8_t, kMaxTileBytes> bytes{};
  time_tiles(state, [&](const Tile& input, Tile& output) {
    encode_tile({format}, Rounding::kPacker, input, bytes.data());
    decode_tile({format}, bytes.data(), output);
  });
}

void tile_random(benchmark::State& state) {
  Tile tile;
  for (std::uint64_t stream = 0; state.KeepRunning(); ++stream) fill_normal(stream, 0, tile.values);
}

BENCHMARK(tile_random);
BENCHMARK(tile_matmul);
BENCHMARK(tile_transpose);
BENCHMARK(tile_exp);
BENCHMARK_CAPTURE(tile_round_trip, bf16, DataFormat::kBf16);
BENCHMARK_CAPTURE(tile_round_trip, bfp8_b, DataFormat::kBfp8);
BENCHMARK_CAPTURE(tile_round_trip, bfp4_b, DataFormat::kBfp4);

}  // namespace
}  // namespace attnsim
