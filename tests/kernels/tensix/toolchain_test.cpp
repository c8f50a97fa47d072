#include "kernels/tensix/toolchain/toolchain.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "base/error.h"
#include "base/files/disk.h"
#include "base/files/files.h"
#include "base/files/output_file.h"
#include "kernels/tensix/toolchain/offered.h"
#include "models/common/numbers/math/vector_math.h"
#include "models/tensix/program/abi.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;
using tensix::Unit;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using testing::ThrowsMessage;

class ToolchainTest : public testing::Test {
 protected:
  ToolchainTest() { set_variable("ATTNSIM_CACHE", path("cache")); }
  ~ToolchainTest() override {
    for (const auto& [name, before] : variables_)
      before ? setenv(name.c_str(), before->c_str(), 1) : unsetenv(name.c_str());
  }

  void set_variable(const std::string& name, const std::string& value) {
    const char* before = std::getenv(name.c_str());
    variables_.try_emplace(name, before != nullptr ? std::optional<std::string>(before) : std::nullopt);
    setenv(name.c_str(), value.c_str(), 1);
  }

  fs::path path(std::string_view name) const { return folder_.path() / "my $ #kernels" / name; }

  BuildRequest kernel(std::string_view name, std::string_view text, Unit unit = Unit::kBrisc) const {
    write_file(path(name), text);
    return {.source = path(name),
            .unit = unit,
            .architecture = "blackhole",
            .dram_banks = 8,
            .l1_banks = 130,
            .packet_bytes = 16384,
            .dram_alignment = 64};
  }

  /// Puts a script in the compiler's place.
  void replace_compiler(const std::string& commands) {
    write_file(path("compiler"), "#!/bin/sh\n" + commands);
    fs::permissions(path("compiler"), fs::perms::owner_all);
    set_variable("ATTNSIM_DEVICE_COMPILER", path("compiler"));
  }

  void count_compiles() { replace_compiler("printf x >> \"$0.runs\"\nexec riscv64-unknown-elf-gcc \"$@\"\n"); }
  std::size_t compiles() const { return contents_of(path("compiler.runs")).value_or("").size(); }

  static auto building(const std::vector<BuildRequest>& requests) {
    return [requests] { build_kernels(requests); };
  }

 private:
  ScratchFolder folder_;
  std::map<std::string, std::optional<std::string>> variables_;
};

TEST_F(ToolchainTest, CompilesAgainOnlyWhenAnIncludedFileChanges) {
  count_compiles();
  write_file(path("pages.h"), "constexpr int kPages = 1;");
  const BuildRequest request =
      kernel("a/reader.cpp", "#include \"../pages.h\"\nvoid kernel_main() { cb_push_back(0, kPages); }");
  const Binary first = build_kernels({request, request}).at(1);
  EXPECT_THAT(first.sources, ElementsAre(Key(path("a/reader.cpp")), Key(path("pages.h"))));
  const Binary cached = build_kernels({request}).at(0);
  EXPECT_EQ(cached.elf, first.elf);
  EXPECT_EQ(cached.sources, first.sources);
  EXPECT_EQ(compiles(), 1);

  write_file(path("pages.h"), "constexpr int kPages = 2;");
  EXPECT_NE(build_kernels({request}).at(0).elf, first.elf);
  EXPECT_EQ(compiles(), 2);
}

TEST_F(ToolchainTest, CompilesAgainWhenANewHeaderHidesAnIncludedOne) {
  count_compiles();
  write_file(path("far/sizes/pages.h"), "constexpr int kPages = 1;");
  BuildRequest request =
      kernel("reader.cpp", "#include \"sizes/pages.h\"\nvoid kernel_main() { cb_push_back(0, kPages); }");
  request.include_dirs = {path("near"), path("far")};
  build_kernels({request});
  build_kernels({request});
  EXPECT_EQ(compiles(), 1);
  for (const char* nearer : {"near/sizes/pages.h", "sizes/pages.h"}) {
    write_file(path(nearer), "constexpr int kPages = 2;");
    EXPECT_THAT(build_kernels({request}).at(0).sources, Contains(Key(path(nearer))));
  }
}

TEST_F(ToolchainTest, GivesTheSameBinaryWithADamagedCacheOrNone) {
  const BuildRequest request = kernel("reader.cpp", "void kernel_main() { cb_push_back(0, 1); }");
  const std::string elf = build_kernels({request}).at(0).elf;
  for (const auto& entry : fs::recursive_directory_iterator(path("cache"))) {
    if (entry.is_regular_file()) fs::resize_file(entry, entry.file_size() / 2);
  }
  EXPECT_EQ(build_kernels({request}).at(0).elf, elf);
  for (const char* name : {"ATTNSIM_CACHE", "XDG_CACHE_HOME", "HOME"}) set_variable(name, request.source);
  EXPECT_EQ(build_kernels({request}).at(0).elf, elf);
}

TEST_F(ToolchainTest, TrapsLeadToTheKernelsOwnLines) {
  const BuildRequest request = kernel("reader.cpp", R"(void kernel_main() {
    if (get_arg_val<uint32_t>(0) != 0) {
      cb_push_back(0, 1);
    } else {
      cb_push_back(0, 1);
    }
  })");
  const Binary binary = build_kernels({request}).at(0);
  const tensix::Image image(binary.elf);
  std::vector<std::uint32_t> lines;
  for (std::uint32_t i = 0; i < image.code().size(); ++i) {
    if (image.code()[i].op != tensix::Op::kTrap || image.code()[i].service() != ATTNSIM_CB_PUSH) continue;
    for (const auto& frame : image.frames_at(ATTNSIM_CODE_BASE + 4 * i)) {
      if (binary.sources.contains(fs::path(frame.file).lexically_normal())) lines.push_back(frame.line);
    }
  }
  EXPECT_THAT(lines, testing::UnorderedElementsAre(3, 5));
}

TEST_F(ToolchainTest, BuildsC) {
  BuildRequest request = kernel("reader.c", R"(#include "attnsim/banks.h"
    static const uint32_t class[] = {KERNEL_COMPILE_TIME_ARGS};
    void kernel_main(void) { ATTNSIM_TRAP2(ATTNSIM_CB_PUSH, class[NOC_INDEX], ATTNSIM_ASK0(ATTNSIM_CYCLES)); })");
  request.compile_args = {3};
  EXPECT_TRUE(tensix::Image(build_kernels({request}).at(0).elf).may_call(ATTNSIM_CB_PUSH, 3));
}

TEST_F(ToolchainTest, TheKernelsOwnMistakesAreInputErrors) {
  for (const std::string body : {"cb_push_bakc(0, 1);", "cb_push_back(cb_out, num_tiles);", "cb_push_back(0, 1)",
                                 "get_compile_time_arg_val(0);", "\n#include \"api/debug/dprnt.h\"\n"}) {
    EXPECT_THAT(building({kernel("reader.cpp", "void kernel_main() { " + body + " }")}),
                ThrowsMessage<InputError>(AllOf(HasSubstr("reader.cpp:"), HasSubstr("error: "))))
        << body;
  }
  EXPECT_THAT(building({kernel("empty.cpp", "")}), ThrowsMessage<InputError>(HasSubstr("kernel_main")));
  EXPECT_THAT(building({{.source = path("absent.cpp")}}), ThrowsMessage<InputError>(HasSubstr("absent.cpp")));
}

TEST_F(ToolchainTest, AFailedCompileNamesTheIncludeFoldersThatAreMissing) {
  BuildRequest request = kernel("reader.cpp", "#include \"mine.h\"\nvoid kernel_main() {}");
  request.include_dirs = {path("inclde"), path("")};
  EXPECT_THAT(building({request}),
              ThrowsMessage<InputError>(AllOf(HasSubstr("inclde, which is no folder"), Not(HasSubstr("/, which")))));
}

TEST_F(ToolchainTest, AMissingOrStuckCompilerIsAnInputError) {
  const auto build = building({kernel("reader.cpp", "void kernel_main() {}")});
  set_variable("ATTNSIM_DEVICE_COMPILER", path("absent"));
  EXPECT_THAT(build, ThrowsMessage<InputError>(HasSubstr("install gcc-riscv64-unknown-elf")));
  replace_compiler("sleep 100");
  set_variable("ATTNSIM_COMPILE_SECONDS", "1");
  EXPECT_THAT(build, ThrowsMessage<InputError>(HasSubstr("did not finish in 1 s")));
}

TEST_F(ToolchainTest, ListsEverythingUnsupportedAtOnce) {
  BuildRequest reader = kernel("reader.cpp", R"(void kernel_main() {
    TensorAccessor(TensorAccessorArgs<0>(), 0, 2048);
    noc_async_read_shard(0);
    cb_push_bakc(0, 1);
  })");
  reader.compile_args = {1};
  const BuildRequest compute = kernel("compute.cpp", R"(#include "compute_kernel_api/eltwise_unary/gelu.h"
    #include "api/compute/cumsum.h"
    #include "api/compute/common.h"
    void kernel_main() {
      gelu_tile(0);
      MATH((llk_math_something()));
      sfpi::vFloat value;
      TTI_SFPNOP;
    })",
                                      Unit::kTrisc1);
  EXPECT_THAT(building({reader, compute}),
              ThrowsMessage<NotModelled>(AllOf(
                  HasSubstr("reader.cpp:2: a sharded TensorAccessor"), HasSubstr("reader.cpp:3: noc_async_read_shard"),
                  HasSubstr("compute.cpp:1: compute_kernel_api/eltwise_unary/gelu.h"),
                  HasSubstr("compute.cpp:2: api/compute/cumsum.h"), HasSubstr("compute.cpp:5: gelu_tile"),
                  HasSubstr("compute.cpp:6: llk_math_something"), HasSubstr("compute.cpp:7: sfpi"),
                  HasSubstr("compute.cpp:8: TTI_SFPNOP"), Not(HasSubstr("bakc")))));
}

TEST_F(ToolchainTest, CopiesOfBuiltInKernelsFindTheirHeadersUnderTheNamesOfEveryRelease) {
  const auto including = [&](const std::string& name, Unit unit, const std::vector<std::string>& headers) {
    std::string text;
    for (const std::string& header : headers) text += "#include \"" + header + "\"\n";
    return kernel(name, text + "void kernel_main() {}", unit);
  };
  EXPECT_NO_THROW(build_kernels(
      {including("reader.cpp", Unit::kBrisc,
                 {"attnsim/common/flash_reader.h", "attnsim/common/flash_writer.h", "attnsim/gemm/gemm_feed.h",
                  "attnsim/resident_decode/queue_loop.h", "kernels/attention/shared/flash_reader.h",
                  "kernels/tensix_gemm/device/gemm_feed.h", "kernels/resident_decode/device/queue_loop.h"}),
       including("compute.cpp", Unit::kTrisc0,
                 {"attnsim/common/flash_softmax.h", "attnsim/common/online_softmax.h", "attnsim/common/runs.h",
                  "attnsim/gemm/gemm_blocks.h"})}));
}

TEST_F(ToolchainTest, AKernelKeepsItsOwnHelpersThatHaveLaterNames) {
  const std::vector<Binary> binaries = build_kernels({kernel("compute.cpp", R"(#include "api/compute/common.h"
    void copy_init(int, int) { riscv_wait(1); }
    void add_init(uint32_t, uint32_t, bool = false) { riscv_wait(1); }
    template <typename Cb> void transpose_init(Cb) { riscv_wait(1); }
    void kernel_main() { copy_init(0u, 16u); add_init(0, 1); transpose_init(0u); })",
                                                             Unit::kTrisc0)});
  const tensix::Image image(binaries.at(0).elf);
  EXPECT_FALSE(image.calls_to(ATTNSIM_DELAY).empty());
  EXPECT_TRUE(image.calls_to(ATTNSIM_SET_MODE).empty());
}

TEST_F(ToolchainTest, OnlyAClashWithALaterNameSuggestsAnEarlierTtMetal) {
  const auto errors_of = [&](const std::string& text) {
    return building({kernel("compute.cpp", "#include \"api/compute/common.h\"\n" + text, Unit::kTrisc0)});
  };
  const auto hint = HasSubstr("set program.tt_metal");
  EXPECT_THAT(errors_of("void kernel_main() { copy_init(0); mistake; }"), ThrowsMessage<InputError>(Not(hint)));
  EXPECT_THAT(errors_of("int add_init; void kernel_main() { ++add_init; }"), ThrowsMessage<InputError>(hint));
  EXPECT_THAT(errors_of("#include \"api/dataflow/circular_buffer.h\"\nstruct CircularBuffer {};"),
              ThrowsMessage<InputError>(hint));
}

TEST_F(ToolchainTest, EveryListedNameAndIncludePathExists) {
  std::string text;
  for (const std::string& header : offered_include_paths()) text += fmt::format("#include \"{}\"\n", header);
  text +=
      "using namespace tt;\nusing namespace tt::constants;\nusing namespace tt::data_movement::common;\n"
      "using namespace experimental;\nnamespace probe {\n";
  for (const NameGroup& group : offered_names()) {
    for (const std::string& name : group.names) {
      const bool is_resident_layer = name.starts_with("ft") || name.starts_with("FT") || name.starts_with("resident");
      if (!is_resident_layer) text += fmt::format("#ifndef {0}\nusing ::{0};\n#endif\n", name);
    }
  }
  text +=
      fmt::format("}}\nstatic_assert(attnsim::kMultiply + 1 == {} && attnsim::kMax == {});\nvoid kernel_main() {{}}\n",
                  kVectorFunctions, static_cast<int>(VectorFunction::kMax));
  EXPECT_NO_THROW(build_kernels({kernel("names.cpp", text)}));
  EXPECT_THAT(offered_include_paths(), AllOf(Contains("compute_kernel_api/bcast.h"), Contains("api/compute/bcast.h")));
  EXPECT_THAT(api_listing(), AllOf(HasSubstr("Barriers\n  noc_async_read_barrier "), HasSubstr(" get_tile_size"),
                                   Not(HasSubstr("start_read"))));
}

TEST_F(ToolchainTest, EveryTemplateCompilesOnTheThreadsItConcerns) {
  const std::string text = contents_of(ATTNSIM_SOURCE_DIR "/tests/kernels/tensix/device/every_template.cpp").value();
  std::vector<BuildRequest> requests;
  for (const Unit unit : {Unit::kBrisc, Unit::kTrisc0, Unit::kTrisc1, Unit::kTrisc2}) {
    BuildRequest& request = requests.emplace_back(kernel("every_template.cpp", text, unit));
    request.compile_args = {2};
    request.named_args = {{"depth", 7}};
    request.formats = {{0, {DataFormat::kBfp8}}, {16, {DataFormat::kBf16, 16}}};
  }
  const std::vector<Binary> binaries = build_kernels(requests);
  const auto callers_of = [&](attnsim_service service) {
    std::string marks;
    for (const Binary& binary : binaries) marks += tensix::Image(binary.elf).calls_to(service).empty() ? '-' : 'x';
    return marks;
  };
  EXPECT_EQ(callers_of(ATTNSIM_NOC_READ), "x---");
  EXPECT_EQ(callers_of(ATTNSIM_REDUCE), "-xx-");
  EXPECT_EQ(callers_of(ATTNSIM_SET_FORMAT), "-x-x");
  EXPECT_EQ(callers_of(ATTNSIM_VECTOR), "--xx");
  EXPECT_EQ(callers_of(ATTNSIM_PACK), "---x");
}

TEST(BuildKeyTest, IsFixedByTheRequestAlone) {
  BuildRequest request = {.source = "absent/reader.cpp", .compile_args = {1, 23}};
  EXPECT_EQ(build_key(request), "cad3c0ed0d661f339ade4cb0da1b15e5");
  const std::string before = build_key(request);
  request.compile_args = {12, 3};
  EXPECT_NE(build_key(request), before);
}

}  // namespace
}  // namespace attnsim
