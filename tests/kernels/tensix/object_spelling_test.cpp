// Kernels as tt-metal spells them since its objects left namespace experimental.
#include <gmock/gmock.h>

#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kMoverIncludes = R"(#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/endpoints.h"
#include "api/dataflow/noc_semaphore.h"
#include "api/tensor/noc_traits.h"
#include "api/core_local_mem.h"
#include "api/debug/dprint.h"
void kernel_main() {
  const auto tensor = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(0));
  Noc noc;
)";

class ObjectSpellingTest : public testing::Test {
 protected:
  void write_mover(const std::string& name, const std::string& body) const {
    folder_.write(name, kMoverIncludes + body + "}");
  }

  /// One kernel, with 300 pages of 40 bytes in `src` and as many expected in `dst`.
  CliResult run_alone(const std::string& body, const std::string& memory = "dram") const {
    write_mover("alone.cpp", body);
    return run_cli({"run", "--json", "program.buffers.src.memory=" + memory, folder_.write("alone.yaml", R"(program:
      buffers:
        src: {pages: 300, page_bytes: 40, format: uint32, init: random}
        dst: {pages: 300, page_bytes: 40, format: uint32, expect: src}
      circular_buffers: [{index: 0, cores: "0,0", pages: 1}]
      kernels: [{source: alone.cpp, processor: brisc, cores: "0,0", compile_args: [$accessor(src), $accessor(dst)],
                 runtime_args: [$src, $dst]}])")});
  }

  TempDir folder_;
};

TEST_F(ObjectSpellingTest, AnAccessorWithoutAPageSizeTakesItsBuffers) {
  for (const char* memory : {"dram", "l1"}) {
    const CliResult run = run_alone(R"(
      const auto out = TensorAccessor(TensorAccessorArgs<1>(), get_arg_val<uint32_t>(1));
      ASSERT(tensor.get_aligned_page_size() == (TensorAccessorArgs<0>::is_dram ? 64 : 48));
      ASSERT(TensorAccessor(TensorAccessorArgs<1>(), 0).get_aligned_page_size() == 0);
      const CoreLocalMem<uint32_t> scratch(get_write_ptr(0));
      for (uint32_t page = 0; page < 300; ++page) {
        noc.async_read(tensor, scratch, 40, {.page_id = page}, {.offset_bytes = 64});
        noc.async_read_barrier();
        noc.async_write(scratch + 16, out, 40, {}, {.page_id = page});
        noc.async_write_barrier();
      })",
                                    memory);
    EXPECT_EQ(run.status, 0) << memory << run.out << run.err;
  }
}

TEST_F(ObjectSpellingTest, LocalMemoryActsAsAPointer) {
  const CliResult run = run_alone(R"(
    struct Pair { uint32_t first, second; };
    CoreLocalMem<volatile uint32_t> word(get_write_ptr(0));
    const auto start = word;
    *word++ = 7;
    word[0] = 8;
    ASSERT(CoreLocalMem<volatile Pair>(start.get_address())->second == 8 && *--word == 7);
    enum { kThree = 3 };
    word = (word + kThree).get_address();
    ASSERT(word - start == 3 && word > start && word - 3 == start && word.get_address() == get_write_ptr(0) + 12);
    ASSERT(word && !CoreLocalMem<uint8_t>(0) && CoreLocalMem<volatile uint32_t>(word.get_unsafe_ptr()) == word);
    DPRINT << "reached" << ENDL();)");
  EXPECT_THAT(run.err, HasSubstr("reached"));
  EXPECT_THAT(run.out, Not(HasSubstr("assert")));
}

TEST_F(ObjectSpellingTest, TilesPassFromBufferToBufferAndThroughCompute) {
  write_mover("sender.cpp", R"(CircularBuffer in(0);
    Semaphore<> ready(0), sent(1);
    const uint32_t x = get_arg_val<uint32_t>(1), y = get_arg_val<uint32_t>(2);
    for (uint32_t tile = 0; tile < 8; ++tile) {
      in.reserve_back(1);
      noc.async_read(tensor, in, in.get_tile_size(), {.page_id = tile}, {});
      noc.async_read_barrier();
      ready.wait_min(tile + 1);
      noc.async_write_multicast(use<CircularBuffer::AddrSelector::WRITE_PTR>(in), in, in.get_tile_size(), 1, {},
                                {.noc_x_start = x, .noc_y_start = y, .noc_x_end = x, .noc_y_end = y});
      noc.async_write_barrier();
      sent.up(noc, x, y, 1);
      in.push_back(1);
      if (tile > 0) { in.wait_front(1); in.pop_front(1); }
    }
    in.wait_front(1); in.pop_front(1);
    noc.async_atomic_barrier();)");
  write_mover("receiver.cpp", R"(CircularBuffer in(0);
    for (uint32_t tile = 0; tile < 8; ++tile) {
      in.reserve_back(1);
      Semaphore<>(0).up(noc, get_arg_val<uint32_t>(1), get_arg_val<uint32_t>(2), 1);
      Semaphore<>(1).wait_min(tile + 1);
      in.push_back(1);
    }
    noc.async_atomic_barrier();)");
  folder_.write("compute.cpp", R"(#include "api/compute/common.h"
    #include "api/dataflow/circular_buffer.h"
    void kernel_main() {
      CircularBuffer in(0), out(16);
      init_sfpu(0, 16);
      for (uint32_t tile = 0; tile < 8; ++tile) {
        in.wait_front(1); out.reserve_back(1);
        acquire_dst(); copy_tile(in.get_cb_id(), 0, 0); pack_tile(0, out.get_cb_id()); release_dst();
        out.push_back(1); in.pop_front(1);
      }
    })");
  write_mover("writer.cpp", R"(CircularBuffer out(16);
    for (uint32_t tile = 0; tile < 8; ++tile) {
      while (!out.pages_available_at_front(1)) {}
      noc.async_write(out, tensor, out.get_tile_size(), {}, {.page_id = tile});
      noc.async_write_barrier();
      out.pop_front(1);
    })");
  const nlohmann::json result = run_json({folder_.write("scenario.yaml", R"(program:
    buffers: {src: {pages: 8, init: random}, dst: {pages: 8, expect: src}}
    circular_buffers: [{index: 0, cores: "0,0-1,0", pages: 2}, {index: 16, cores: "1,0", pages: 2}]
    semaphores: [{id: 0, cores: "0,0-1,0"}, {id: 1, cores: "0,0-1,0"}]
    kernels:
      - {source: sender.cpp, processor: brisc, cores: "0,0", compile_args: [2], runtime_args: [$src, $noc_x(1), $noc_y(0)]}
      - {source: receiver.cpp, processor: ncrisc, cores: "1,0", compile_args: [2], runtime_args: [0, $noc_x(0), $noc_y(0)]}
      - {source: compute.cpp, processor: compute, cores: "1,0"}
      - {source: writer.cpp, processor: brisc, cores: "1,0", compile_args: [2], runtime_args: [$dst]})")});
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(result["findings"].dump(2), "[]");
  EXPECT_EQ(result["check"]["rel_error"], 0);
}

TEST_F(ObjectSpellingTest, AMethodThatIsNotOfferedIsAGapAndATypoIsNot) {
  const CliResult gaps = run_alone(R"(noc.async_write_zeros(tensor, 64);
    tensor.pages(0, 4);
    noc.async_write_barrier<NocOptions::TXN_ID>();
    return (void)TensorAccessorArgs<0>::AlignedPageSize;)");
  EXPECT_EQ(gaps.status, 3);
  EXPECT_THAT(gaps.err, AllOf(HasSubstr("alone.cpp:10: Noc::async_write_zeros"), HasSubstr("TensorAccessor::pages"),
                              HasSubstr("NocOptions"), HasSubstr("AlignedPageSize")));
  EXPECT_EQ(run_alone("noc.async_read_barier(); CircularBuffer(0).push(1);").status, 2);
}

TEST_F(ObjectSpellingTest, AnAccessorOfNoBufferIsNamedWhenItIsUsed) {
  const CliResult run = run_alone(R"(const auto absent = TensorAccessor(TensorAccessorArgs<1>(), 0);
    noc_async_read_page(0, absent, get_write_ptr(0));)");
  EXPECT_THAT(run.json()["findings"].at(0)["cure"], HasSubstr("TensorAccessor at alone.cpp:10"));
}

}  // namespace
}  // namespace attnsim::test
