// Small programs that share a tile of global memory, rightly or wrongly. Parameters choose one. A comment at the end of
// a line names it for the tests.
#include <attnsim/gpu.h>

#include <map>

namespace {

using namespace attnsim::gpu;

constexpr std::uint32_t kRows = 4;
constexpr std::uint32_t kColumns = 32;
constexpr std::uint32_t kRowBytes = 4 * kColumns;
constexpr std::uint32_t kPitch = 2 * kRowBytes;
constexpr std::uint32_t kTileBytes = kRows * kPitch;
constexpr std::uint32_t kProducers = 200;
constexpr double kLong = 50'000;

struct Cases {
  std::map<std::string, std::int64_t> is;
  Global data, counters, out;
  Shared stage;
  Barrier full;

  Rows tile(std::int64_t offset) const { return {data + offset, kRows, kRowBytes, kPitch}; }

  Task store(WarpGroup& w, std::int64_t offset = 0) const {
    const std::vector<std::uint8_t> zeros(kRows * kRowBytes);
    co_await w.write(tile(offset), zeros);  // store
  }

  Task read(WarpGroup& w, std::int64_t offset = 0) const {
    std::vector<std::uint8_t> bytes(kRows * kRowBytes);
    std::int32_t entry = 1;
    Fragment values = w.fragment(kRows, kColumns, kRows);
    if (is.at("read")) {
      co_await w.read(tile(offset), bytes);  // read
    } else if (is.at("look_up")) {
      co_await w.look_up(data, 0, {&entry, 1});  // look_up
    } else if (is.at("cp_async")) {
      co_await w.cp_async(stage, tile(offset));  // cp_async
      w.commit_copies();
      if (!is.at("unawaited")) co_await w.wait_copies(0);
    } else if (is.at("tma")) {
      co_await w.arrive_expecting(full, kRows * kRowBytes);
      co_await w.tma(stage, tile(offset), full);  // tma
      if (!is.at("unawaited")) co_await w.wait(full, 0);
    } else {
      co_await w.load(values, tile(offset), Element::kFloat);  // load
      co_await w.store({out, kRows, kRowBytes, kRowBytes}, values, Element::kFloat);
    }
  }

  static Task signal(WarpGroup& w, Global counter, std::int32_t* ticket = nullptr) {
    std::int32_t before = 0;
    co_await w.atomic_add(counter, 1, before);  // add
    if (ticket != nullptr) *ticket = before;
  }

  Task read_all(WarpGroup& w) const {
    for (std::uint32_t cta = 0; cta < kProducers; ++cta) co_await read(w, cta * kTileBytes);
  }

  /// One party stores and the other reads.
  Task play(WarpGroup& w, bool stores) const {
    if (is.at("slow") == (stores ? 0 : 1)) w.stall(kLong);
    return stores ? store(w) : read(w);
  }

  Task unordered(WarpGroup& w) const { return play(w, w.cta() == 0); }
  Task two_stores(WarpGroup& w) const { return store(w, w.cta() * is.at("shift")); }
  Task store_on_counter(WarpGroup& w) const {
    w.stall(w.cta() * kLong);
    return w.cta() == 0 ? store(w) : signal(w, data);
  }

  Task hand_over(WarpGroup& w) const {
    if (w.cta() == 1) co_await w.wait_for_counter(counters, 1);
    co_await play(w, w.cta() == is.at("read_then_signal"));
    if (w.cta() == 0) co_await signal(w, counters);
  }

  /// In each CTA the first group waits for the CTA before, and the second signals the next.
  Task relay(WarpGroup& w) const {
    if (w.index() == 0 && w.cta() == 0) co_await store(w);
    if (w.index() == 0 && w.cta() > 0) co_await w.wait_for_counter(counters + 4 * w.cta(), 1);
    if (w.index() == 1) w.stall(kLong);
    if (w.cta() != 1 || !is.at("no_barrier")) co_await w.sync_threads();
    if (w.index() == 1 && w.cta() < 2) co_await signal(w, counters + 4 * (w.cta() + 1));
    if (w.index() == 1 && w.cta() == 2) co_await read(w);
  }

  Task gather(WarpGroup& w) const {
    if (w.cta() < kProducers) {
      co_await store(w, w.cta() * kTileBytes);
      co_await signal(w, counters);
      co_return;
    }
    w.stall(kLong);
    co_await w.wait_for_counter(counters, static_cast<std::int32_t>(is.at("awaited")));
    co_await read_all(w);
  }

  Task last_merges(WarpGroup& w) const {
    std::int32_t ticket = 0;
    co_await store(w, w.cta() * kTileBytes);
    co_await signal(w, counters, &ticket);
    if (ticket == kProducers - 1) co_await read_all(w);
  }

  Task first_launch(WarpGroup& w) const {
    co_await w.allow_next_launch();
    co_await play(w, true);
  }
  Task middle_launch(WarpGroup& w) const {
    if (is.at("waits")) co_await w.wait_for_previous_launch();
    co_await w.allow_next_launch();
    co_await w.wait_for_previous_launch();
  }
  /// One group waits on behalf of the other.
  Task last_launch(WarpGroup& w) const {
    if (w.index() == 0 && is.at("dependent") && is.at("waits")) co_await w.wait_for_previous_launch();
    co_await w.sync_threads();
    if (w.index() == 1) co_await play(w, false);
  }
};

}  // namespace

void plan(Host& host) {
  Cases cases;
  for (const char* name : {"unordered", "two_stores", "store_on_counter", "store_then_signal", "read_then_signal",
                           "relay",     "gather",     "last_merges",      "dependent",         "three_launches",
                           "load",      "read",       "look_up",          "cp_async",          "tma",
                           "slow",      "shift",      "unawaited",        "no_barrier",        "awaited",
                           "waits",     "unwritten"})
    cases.is[name] = host.parameter(name, 0);
  const std::vector<std::int32_t> zeros(kProducers * kTileBytes / 4);
  cases.data = cases.is["unwritten"] ? host.buffer("data", kTileBytes) : host.table("data", zeros, kColumns);
  cases.counters = host.buffer("counters", 16);
  cases.out = host.buffer("out", kTileBytes);

  const auto launch = [&](Task (Cases::*body)(WarpGroup&) const, Launch grid) {
    cases.stage = grid.shared({"stage", kRows, kRowBytes});
    cases.full = grid.mbarrier("full", 1);
    grid.body = [cases, body](WarpGroup& w) { return (cases.*body)(w); };
    host.launch(grid);
  };
  if (cases.is["unordered"]) launch(&Cases::unordered, {.name = "k", .ctas = 2});
  if (cases.is["two_stores"]) launch(&Cases::two_stores, {.name = "k", .ctas = 2});
  if (cases.is["store_on_counter"]) launch(&Cases::store_on_counter, {.name = "k", .ctas = 2});
  if (cases.is["store_then_signal"] || cases.is["read_then_signal"])
    launch(&Cases::hand_over, {.name = "k", .ctas = 2});
  if (cases.is["relay"]) launch(&Cases::relay, {.name = "k", .ctas = 3, .groups = {"waits", "signals"}});
  if (cases.is["gather"]) launch(&Cases::gather, {.name = "k", .ctas = kProducers + 1});
  if (cases.is["last_merges"]) launch(&Cases::last_merges, {.name = "k", .ctas = kProducers});
  if (!cases.is["dependent"] && !cases.is["three_launches"]) return;
  launch(&Cases::first_launch, {.name = "first"});
  if (cases.is["three_launches"]) launch(&Cases::middle_launch, {.name = "middle", .dependent = true});
  launch(&Cases::last_launch, {.name = "last", .groups = {"waits", "reads"}, .dependent = true});
}
