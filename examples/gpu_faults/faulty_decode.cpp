// A small decode kernel that is right until a parameter switches a fault on. Each scenario here switches on one.
#include <attnsim/gpu.h>

#include <cmath>
#include <numbers>

namespace {

using namespace attnsim::gpu;

constexpr std::uint32_t kBlock = 64;
constexpr std::uint32_t kStages = 2;
constexpr std::uint32_t kDim = 128;
constexpr std::uint32_t kRowBytes = 2 * kDim;
constexpr float kScale = std::numbers::log2e_v<float> / (8 * std::numbers::sqrt2_v<float>);

struct Kernel {
  Attention in;
  std::int64_t expected_bytes;
  bool fixed_parity, early_release, look_ahead, narrow_offset, whole_blocks, no_guard;
  Shared q, k, v;
  Barrier full, empty;

  std::uint32_t blocks(std::uint32_t sequence) const { return (in.kv_len[sequence] + kBlock - 1) / kBlock; }
  Rows query_rows(Global base, std::int64_t cta) const {
    return {base + cta * in.group() * kRowBytes, in.group(), kRowBytes, kRowBytes};
  }
};

Task load_blocks(WarpGroup& warps, const Kernel& kernel) {
  const Attention& in = kernel.in;
  const std::uint32_t sequence = warps.cta() / in.kv_heads;
  for (std::uint32_t block = 0; block < kernel.blocks(sequence); ++block) {
    const std::uint32_t first = block * kBlock;
    std::vector pages = {static_cast<std::int32_t>(first / in.page_size)};
    if (kernel.look_ahead) pages.push_back(pages[0] + 1);
    co_await warps.look_up(in.page_table, sequence, pages);
    std::int64_t offset = in.cache_row(pages[0], first, warps.cta() % in.kv_heads) * kRowBytes;
    if (kernel.narrow_offset) offset = static_cast<std::int32_t>(offset);
    const std::uint32_t count = kernel.whole_blocks ? kBlock : std::min(kBlock, in.kv_len[sequence] - first);
    const Rows keys = {in.key + offset, count, kRowBytes, in.kv_heads * kRowBytes};
    const Rows values = {in.value + offset, count, kRowBytes, keys.stride};
    co_await warps.wait(kernel.empty[block % kStages], (block / kStages + 1) % 2);
    co_await warps.arrive_expecting(kernel.full[block % kStages], kernel.expected_bytes);
    co_await warps.tma(kernel.k[block % kStages], keys, kernel.full[block % kStages]);
    co_await warps.tma(kernel.v[block % kStages], values, kernel.full[block % kStages]);
  }
}

Task attend(WarpGroup& warps, const Kernel& kernel) {
  const Attention& in = kernel.in;
  const std::uint32_t sequence = warps.cta() / in.kv_heads;
  const auto seen = in.visible(sequence, 0);
  Fragment weights = warps.fragment(kBlock, kBlock, in.group());
  Fragment result = warps.fragment(kBlock, kDim, in.group());
  Fragment most = warps.fragment(kBlock, 1, in.group());
  Fragment total = most;
  warps.fill(most, -INFINITY);
  co_await warps.cp_async(kernel.q, kernel.query_rows(in.query, warps.cta()));
  warps.commit_copies();
  co_await warps.wait_copies(0);
  for (std::uint32_t block = 0; block < kernel.blocks(sequence); ++block) {
    co_await warps.wait(kernel.full[block % kStages], kernel.fixed_parity ? 0 : block / kStages % 2);
    co_await warps.wgmma(weights, kernel.q, kernel.k[block % kStages], Operand::kRowPerN, Sum::kAfresh);
    co_await warps.wait_wgmma(0);
    const std::int64_t first = std::int64_t{block} * kBlock;
    warps.mask(weights, [&](auto /*row*/) { return std::pair(seen.first - first, seen.second - first); });
    Fragment shrink = most;
    warps.row_max(most, weights);
    Fragment base = most;
    if (!kernel.no_guard) warps.map(base, {.alu = 2}, [](auto, auto, float x) { return x == -INFINITY ? 0 : x; });
    warps.exp2(weights, kScale, base);
    warps.exp2(shrink, kScale, base);
    warps.scale_rows(total, shrink);
    warps.add_row_sums(total, weights);
    warps.scale_rows(result, shrink);
    co_await warps.wgmma(result, weights, kernel.v[block % kStages], Operand::kRowPerK, Sum::kAccumulate);
    if (kernel.early_release) co_await warps.arrive(kernel.empty[block % kStages], 1);
    co_await warps.wait_wgmma(0);
    if (!kernel.early_release) co_await warps.arrive(kernel.empty[block % kStages], 1);
  }
  warps.map(
      result, {.fma = 1}, [&](auto row, auto, float x) { return x / total.at(row); }, &total);
  co_await warps.store(kernel.query_rows(in.output, warps.cta()), result, Element::kBf16);
}

}  // namespace

void plan(Host& host) {
  const auto on = [&](const char* name) { return host.parameter(name, 0) != 0; };
  Launch launch = {.name = "decode", .groups = {"producer", "consumer"}};
  const Kernel kernel = {host.attention(),
                         host.parameter("expected_bytes", 2 * kBlock * kRowBytes),
                         on("fixed_parity"),
                         on("early_release"),
                         on("look_ahead"),
                         on("narrow_offset"),
                         on("whole_blocks"),
                         on("no_guard"),
                         launch.shared({"q", kBlock, kRowBytes}),
                         launch.shared({"k", kBlock, kRowBytes, kStages}),
                         launch.shared({"v", kBlock, kRowBytes, kStages}),
                         launch.mbarrier("full", 1, kStages),
                         launch.mbarrier("empty", 1, kStages)};
  if (kernel.in.head_dim != kDim || kernel.in.page_size % kBlock != 0)
    host.refuse("it needs dim 128, and pages of whole blocks");
  launch.ctas = std::uint64_t{kernel.in.batch} * kernel.in.kv_heads;
  launch.body = [kernel](WarpGroup& warps) { return (warps.index() == 0 ? load_blocks : attend)(warps, kernel); };
  host.launch(std::move(launch));
}
