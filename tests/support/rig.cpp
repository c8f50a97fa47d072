#include "tests/support/rig.h"

#include <fmt/core.h>

#include <sstream>

namespace attnsim::test {
namespace {

constexpr const char* kMoverPrelude = R"(#include "dataflow_api.h"
#include "api/dataflow/noc.h"
#include "debug/assert.h"
#include "debug/dprint.h"
#define src (InterleavedAddrGen<true>{get_arg_val<uint32_t>(0), 2048})
#define dst (InterleavedAddrGen<true>{get_arg_val<uint32_t>(1), 2048})
#define node_x(x) get_arg_val<uint32_t>(3 + (x))
#define on_core(x, address) get_noc_addr(node_x(x), get_arg_val<uint32_t>(2), address)
#define on_cores(x0, x1, address) \
  get_noc_multicast_addr(node_x(x0), get_arg_val<uint32_t>(2), node_x(x1), get_arg_val<uint32_t>(2), address)
#define word_at(address) reinterpret_cast<volatile uint32_t*>(address)
#define sem(id) word_at(get_semaphore(id))
#define signal(x, id) (noc_semaphore_inc(on_core(x, get_semaphore(id)), 1), noc_async_atomic_barrier())
#define load_tile(page, address) (noc_async_read_tile(page, src, address), noc_async_read_barrier())
#define store_tile(page, address) (noc_async_write_tile(page, dst, address), noc_async_write_barrier())
#define dawdle() for (int i = 0; i < 3000; ++i) asm volatile("nop")
void kernel_main() {
)";

constexpr const char* kComputePrelude = R"(#include "compute_kernel_api.h"
#include "compute_kernel_api/reduce.h"
#define pack_one(cb) \
  (tile_regs_commit(), tile_regs_wait(), cb_reserve_back(cb, 1), pack_tile(0, cb), cb_push_back(cb, 1), tile_regs_release())
void kernel_main() {
)";

constexpr const char* kScenario = R"(program:
  buffers:
    src: {memory: dram, pages: 8, page_bytes: 2048, format: bf16, init: random}
    dst: {memory: dram, pages: 8, page_bytes: 2048, format: bf16}
  circular_buffers:
    - {index: 0, name: in, cores: "0,0-2,0", pages: 2}
    - {index: 1, name: other, cores: "0,0-2,0", pages: 2}
    - {index: 16, name: out, cores: "0,0-2,0", pages: 2}
    - {index: 24, name: scratch, cores: "0,0-2,0", pages: 2}
  semaphores:
    - {id: 0, cores: "0,0-2,0"}
    - {id: 1, cores: "0,0-2,0"}
  kernels:
)";

struct Part {
  std::string file;
  std::string placement;
  std::string text;
};

std::vector<Part> parts_of(const Rig& rig) {
  std::vector<Part> parts;
  const auto add = [&](const char* file, const char* placement, const char* prelude, const std::string& body) {
    if (!body.empty()) parts.push_back({file, placement, prelude + body + "\n}\n"});
  };
  add("reader.cpp", R"(processor: ncrisc, noc: 0, cores: "0,0")", kMoverPrelude, rig.reader);
  add("writer.cpp", R"(processor: brisc, noc: 1, cores: "0,0")", kMoverPrelude, rig.writer);
  add("compute.cpp", R"(processor: compute, cores: "0,0")", kComputePrelude, rig.compute);
  add("second.cpp", R"(processor: ncrisc, noc: 0, cores: "1,0")", kMoverPrelude, rig.second);
  add("third.cpp", R"(processor: ncrisc, noc: 0, cores: "2,0")", kMoverPrelude, rig.third);
  return parts;
}

}  // namespace

std::vector<std::string> Rig::write_to(const TempDir& folder) const {
  std::string scenario = kScenario;
  for (const Part& part : parts_of(*this)) {
    folder.write(part.file, part.text);
    scenario += fmt::format(
        "    - {{source: {}, {}, runtime_args: [$src, $dst, $noc_y(0), $noc_x(0), $noc_x(1), $noc_x(2)]}}\n", part.file,
        part.placement);
  }
  std::vector<std::string> arguments = {"run", folder.write("scenario.yaml", scenario)};
  arguments.insert(arguments.end(), overrides.begin(), overrides.end());
  return arguments;
}

CliResult Rig::run(const std::vector<std::string>& more) const {
  const TempDir folder;
  std::vector<std::string> arguments = write_to(folder);
  arguments.insert(arguments.end(), more.begin(), more.end());
  return run_cli(arguments);
}

std::vector<std::string> Rig::marked_lines() const {
  std::vector<std::string> marked;
  for (const Part& part : parts_of(*this)) {
    for (std::string& line : fault_lines(part.file, part.text)) marked.push_back(std::move(line));
  }
  return marked;
}

std::vector<std::string> fault_lines(const std::string& file, const std::string& text) {
  std::vector<std::string> marked;
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.find("// fault") != std::string::npos) marked.push_back(fmt::format("{}:{}", file, number));
  }
  return marked;
}

std::string feed_tiles() {
  return "for (int t = 0; t < 8; ++t) { cb_reserve_back(0, 1); load_tile(t, get_write_ptr(0)); cb_push_back(0, 1); }";
}

std::string drain_tiles(int cb) {
  return fmt::format(
      "for (int t = 0; t < 8; ++t) {{ cb_wait_front({0}, 1); store_tile(t, get_read_ptr({0})); cb_pop_front({0}, 1); "
      "}}",
      cb);
}

}  // namespace attnsim::test
