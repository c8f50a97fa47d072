// The yardstick for attnsim's speed: the arithmetic that no functional simulation of a decode can avoid.
// One thread multiplies a 32x32 tile by each tile of a 1 GiB bf16 KV cache (Llama-3-8B, batch 32, 8,192 tokens)
// and prints the best of three passes in seconds of CPU time. scripts/speed builds it for the host at hand.
#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <vector>

int main() {
  using Tile = Eigen::Matrix<float, 32, 32, Eigen::RowMajor>;
  constexpr std::size_t kTiles = 1 << 19;
  constexpr std::size_t kValues = 32 * 32;

  std::vector<std::uint16_t> cache(kTiles * kValues);
  for (std::size_t i = 0; i < cache.size(); ++i) cache[i] = 0x3c00 | ((i * 2654435761U >> 13) & 0x83ff);

  const Tile query = Tile::Random();
  Tile sum = Tile::Zero();
  Tile tile;
  double best = INFINITY;
  for (int pass = 0; pass < 3; ++pass) {
    const std::clock_t start = std::clock();
    for (std::size_t t = 0; t < kTiles; ++t) {
      const std::uint16_t* packed = &cache[t * kValues];
      for (std::size_t i = 0; i < kValues; ++i) tile.data()[i] = std::bit_cast<float>(std::uint32_t{packed[i]} << 16);
      sum.noalias() += query * tile;
    }
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::printf("%.3f\n", best);
  return std::isfinite(sum.sum()) ? 0 : 1;
}
