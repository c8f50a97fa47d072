// One copy or use of a barrier, with its sizes as parameters. A comment at the end of a line names it for the tests.
#include <attnsim/gpu.h>

using namespace attnsim::gpu;

void plan(Host& host) {
  const auto get = [&](const char* name, std::int64_t otherwise) { return host.parameter(name, otherwise); };
  const auto size = [&](const char* name, std::uint32_t otherwise) -> std::uint32_t { return get(name, otherwise); };
  Launch launch = {.name = "limits", .groups = {"a", "b"}};
  const std::uint32_t rows = size("rows", 8);
  const std::uint32_t bytes = size("bytes", 64);
  const auto element = static_cast<Element>(size("element_bytes", 2));
  const Operand layout = get("row_per_k", 0) != 0 ? Operand::kRowPerK : Operand::kRowPerN;
  const Shared array = launch.shared({"tile", rows, size("pitch", 256), 2, true, element});
  const Shared to = array[size("stage", 0)].byte_range(size("target", 0), bytes);
  const Global first = host.random("in", 1 << 22, Element::kBf16) + (1 << 20) + get("source", 0);
  const Rows strided = {first, rows, bytes, get("stride", 4096)};
  // Gathered rows: in pages of `page` rows, which lie `step` pages apart modulo 7.
  std::vector<std::int64_t> offsets;
  const std::int64_t page = get("page", 0);
  const std::int64_t step = get("step", 1);
  for (std::uint32_t row = 0; row < rows && page > 0; ++row)
    offsets.push_back(row / page * step % 7 * 65536 + row % page * 256);

  const Barrier full = launch.mbarrier("full", size("count", 1));
  const std::uint32_t named_count = size("named", 0);
  const Barrier named = launch.named_barrier("named", named_count == 0 ? 256 : named_count);
  const std::uint32_t arriving = size("arriving", 128);
  const std::uint32_t expected = size("expected", rows * bytes);
  const std::uint32_t cluster = size("cluster", 1);
  const bool by_cp_async = get("cp_async", 0) != 0;
  launch.body = [=](WarpGroup& w) -> Task {
    const Rows from = page > 0 ? gathered(first, offsets, bytes) : strided;
    if (named_count != 0) {
      if (w.index() == 0) co_await w.sync(named);              // sync
      if (w.index() == 1) co_await w.arrive(named, arriving);  // arrive
    } else if (w.index() == 0 && by_cp_async) {
      co_await w.cp_async(to, from);  // cp_async
    } else if (w.index() == 0) {
      co_await w.arrive_expecting(full, expected);        // expect
      co_await w.tma_multicast(to, from, full, cluster);  // tma
      co_await w.wait(full, 0);
      if (rows != 64) co_return;
      Fragment values = w.fragment(rows, bytes / bytes_of(element), rows);
      Fragment sum = w.fragment(rows, rows, rows);
      co_await w.store(to, values, element);
      co_await w.wgmma(sum, to, to, layout, Sum::kAfresh);  // wgmma
      co_await w.wait_wgmma(0);
    }
  };
  host.launch(launch);
}
