// Scenarios, chip files and arrays as people write and save them.
#include <gmock/gmock.h>

#include "base/error.h"
#include "base/files/files.h"
#include "base/files/npy.h"
#include "base/text/text.h"
#include "tests/support/rig.h"

namespace attnsim::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

void expect_refusal(const CliResult& run, int status, const std::string& text) {
  EXPECT_EQ(run.status, status) << text;
  EXPECT_THAT(run.err, HasSubstr(text));
  EXPECT_EQ(run.out, "");
}

TEST(InputTest, BadKeysExitTwoAndNameTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"kv_lenn=5", "did you mean 'kv_len'"},
      {"batch_size=5", "did you mean 'batch'"},
      {"num_kv_heads=5", "did you mean 'kv_heads'"},
      {"chip.clock_mz=800", "did you mean 'clock_mhz'"},
      {"chip=blackhol", "did you mean 'blackhole'"},
      {"model=lama-3-8b", "did you mean 'llama-3-8b'"},
      {"block_tiles=256", "circular buffer 'k'  <- past the end of L1"},
      {"kv_len=0", "kv_len must be a whole number from 1"},
      {"kv_len=99999999999", "kv_len must be a whole number from 1"},
      {"kv_len=8,192", "ambiguous"},
      {"chip=h100 kernel=gemm k=64 splits=2", "more than the 1 steps"},
      {"batch=3 kv_len=[1,2]", "lists 2 lengths"},
      {"batch=4096 kv_len=16m", "does not fit in DRAM"},
      {"kernel=flash_prefill q_len=512k kv_len=512k", "add --timing-only"},
      {"heads=30", "multiple of kv_heads"},
      {"page_size=48", "multiple of 32"},
      {"q_len=40", "up to 32"},
      {"grid=20x20", "columns on blackhole"},
      {"chip.dram_banks=0", "chip.dram_banks"},
      {"query=absent.npy", "cannot read 'absent.npy'"},
      {"kv_len=1 --output /absent/out.npy", "cannot write '/absent/out.npy'"}};
  for (const auto& [keys, text] : cases) expect_refusal(run_cli(split("run " + keys, " ")), 2, text);
}

TEST(InputTest, WhatIsNotModelledExitsThree) {
  for (const char* keys : {"mask=random", "left_pad=3", "window=64"}) {
    expect_refusal(run_cli({"run", keys}), 3, "not modelled");
  }
}

TEST(InputTest, AKeyOfAnotherKernelIsSaid) {
  const CliResult run = run_cli({"run", "kv_len=1", "block_m=64"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("does not use the key block_m"));
  const TempDir folder;
  EXPECT_THAT(run_cli({"validate", folder.write("t.csv", "kv_len,splits,time_us\n64,4,12\n")}).err,
              HasSubstr("does not use the key splits"));
}

TEST(InputTest, AKeyThatOtherKeysLeaveWithoutEffectIsSaid) {
  const auto warnings = [](const char* bits) {
    return run_cli({"run", "chip=h100", "kernel=gemm", "n=128", "k=128", "group_size=64", bits}).err;
  };
  EXPECT_THAT(warnings("weight_bits=16"), HasSubstr("does not use the key group_size"));
  EXPECT_EQ(warnings("weight_bits=4"), "");
  const std::string product = "run chip=h100 kernel=gemm k=128 weight_bits=4 ";
  EXPECT_THAT(run_cli(split(product + "n=128 cluster=2", " ")).err, HasSubstr("does not use the key cluster"));
  EXPECT_THAT(run_cli(split(product + "n=128 weight_layout=plain tma_rows=narrow", " ")).err,
              HasSubstr("key tma_rows"));
  EXPECT_EQ(run_cli(split(product + "n=256 cluster=2 tma_rows=narrow", " ")).err, "");
  expect_refusal(run_cli(split(product + "n=128 cluster=7", " ")), 2, "cluster must");
  expect_refusal(run_cli(split(product + "n=128 weight_layout=plain tma_rows=tall", " ")), 2, "tma_rows");
}

TEST(InputTest, ANumberThatIsNotTakenAsGivenIsSaid) {
  EXPECT_THAT(run_cli({"run", "kv_len=64", "queue=nop:5"}).err, HasSubstr("nop:5 takes no number"));
  EXPECT_EQ(run_cli({"run", "kv_len=64", "queue=delay:5"}).err, "");
}

TEST(InputTest, EveryKernelTakesNoMask) {
  for (const char* keys : {"kernel=flash_decode", "chip=h100", "chip=h100 kernel=ragged_prefill"})
    EXPECT_EQ(run_cli(split("run kv_len=64 mask=none "s + keys, " ")).status, 0) << keys;
}

TEST(InputTest, AMaskFileSetsTheShapeAndAnyNumberOfHeadsIsRepeated) {
  const TempDir folder;
  const std::string mask = "mask=" + folder.write("mask.npy", to_npy({{2, 1, 16, 64}, std::vector<float>(2048, 1)}));
  const std::string text = run_cli({"run", "chip=h100", "kernel=triton_sdpa", "heads=12", mask}).out;
  EXPECT_THAT(text, HasSubstr("batch 2, 12 heads on 12, dim 128, 16 queries, 64 bf16 keys"));
  EXPECT_THAT(text, HasSubstr("output    right"));
}

TEST(InputTest, AutotuningGivesNoTimeForATrialThatIsCutOff) {
  const CliResult run = run_cli(split("run chip=h100 kernel=triton_sdpa kv_len=64 heads=1 max_cycles=100", " "));
  EXPECT_THAT(run.out, HasSubstr("stages=2: does not finish"));
}

TEST(InputTest, AModelsFolderStandsForItsConfig) {
  const TempDir folder;
  folder.write("config.json", R"({"num_attention_heads": 2, "hidden_size": 64})");
  EXPECT_THAT(run_cli({"run", "kv_len=1", "model=" + folder.path()}).out, HasSubstr("2 heads on 2, dim 32"));
}

TEST(InputTest, AScenarioSavedOnWindowsGivesTheCleanResult) {
  const TempDir folder;
  const std::string file =
      folder.write("s.yaml", "\xEF\xBB\xBF# note\r\n\r\nKV_Len: \"1k\"\r\nFidelity: hifi2\r\nchip.clock_mhz: 800\r\n");
  EXPECT_EQ(run_json({file}), run_json({"kv_len=1024", "fidelity=HiFi2", "chip.clock_mhz=800"}));
  EXPECT_EQ(run_json({file, "kv_len=64", "fidelity="}), run_json({"kv_len=64", "chip.clock_mhz=800"}));
}

TEST(InputTest, ABrokenScenarioIsNamedWithItsLine) {
  const TempDir folder;
  expect_refusal(run_cli({"run", folder.write("a.yaml", "batch: 1\nkv_len: [1,\n")}), 2, "a.yaml:3");
  expect_refusal(run_cli({"run", folder.write("b.yaml", "batch: 1\nbatch: 2\n")}), 2, "b.yaml:2: batch is given twice");
  for (const char* bad : {"kv_len: none", "kv_lenn: 1", "chip: blackhol", "chip.clock_mz: 1", "chip.clock_mhz: 1,5",
                          "program: {kernels: [3]}"})
    expect_refusal(run_cli({"run", folder.write("e.yaml", "jitter: 1\r\r"s + bad)}), 2, "e.yaml:3: ");
  expect_refusal(run_cli({"run", "chip=" + folder.write("f.yaml", "base: wormhole\nclock: 1\n")}), 2, "f.yaml:2: ");
  expect_refusal(run_cli({"run", folder.write("i.yaml", "kv_len: 8 192\n")}), 2, "i.yaml:1: kv_len=8 192 is ambiguous");
  expect_refusal(run_cli({"run", folder.write("j.yaml", "---\nbatch: 1\n---\nbatch: 2\n")}), 2,
                 "j.yaml:4: this is a second");
  expect_refusal(run_cli({"run", folder.write("k.yaml", "chip: {clock_mhz: 800}\n")}), 2, "k.yaml:1: chip is a name");
  expect_refusal(run_cli({"run", folder.write("c.yaml", "format: 2\n")}), 2, "newer");
  expect_refusal(run_cli({"run", folder.write("d.yaml", "program: &a [*a]\n")}), 2, "nest");
  expect_refusal(run_cli({"run", "chip=" + folder.write("g.yaml", std::string(9999, '['))}), 2, "nest 16 deep");
  expect_refusal(run_cli({"run", folder.write("h.yaml", std::string(2 << 20, '#'))}), 2, "limit of 1 MiB");
}

TEST(InputTest, ARunWhoseResultsWouldFillTheHostIsRefused) {
  for (const char* kernel : {"kernel=flash_prefill", "chip=h100"})
    expect_refusal(run_cli({"run", kernel, "batch=8", "q_len=64k", "kv_len=64k"}), 2, "add --timing-only");
}

TEST(InputTest, StoredFilesOfFormatOneStillOpen) {
  const nlohmann::json result = run_json({source_path("tests/sim/samples/scenario-v1.yaml")});
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(result["chip"], "stored");
  EXPECT_EQ(result["time_us"], result["cycles"].get<double>() / 900);
}

TEST(InputTest, AListedChipIsAChipFile) {
  const TempDir folder;
  const std::string file = folder.write("own.yaml", run_cli({"list", "chips", "wormhole"}).out);
  EXPECT_EQ(run_json({"kv_len=64", "chip=" + file}), run_json({"kv_len=64", "chip=wormhole"}));
  expect_refusal(run_cli({"run", "chip=" + folder.write("loop.yaml", "base: loop.yaml")}), 2, "circle");
}

TEST(InputTest, AUnitInABaseChipDoesNotCarryOverToItsChild) {
  const TempDir folder;
  const std::string child = folder.write("c.yaml", "base: b.yaml\ndram_row_change_ns: {value: 40, unit: ns}\n");
  const nlohmann::json plain = run_json({"kv_len=64", "chip.dram_row_change_ns=40"});
  folder.write("b.yaml", "base: blackhole\ndram_row_change_ns: {value: 0, unit: us}\n");
  EXPECT_EQ(run_json({"kv_len=64", "chip=" + child})["cycles"], plain["cycles"]);
}

TEST(InputTest, NoOutputReplacesAFileThatIsReadIndirectly) {
  const TempDir folder;
  const std::string config = folder.write("config.json", R"({"num_attention_heads": 2, "hidden_size": 64})");
  const std::string base = folder.write("base.yaml", "base: blackhole\n");
  const std::string chip = "chip=" + folder.write("chip.yaml", "base: base.yaml\n");
  const std::string table = folder.write("table.csv", "chip,kv_len,time_us\nchip.yaml,64,9\n");
  const std::string out = folder.path("out");
  for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
           {"run", "model=" + folder.path(), "--output", config},
           {"run", chip, "--trace", base},
           {"sweep", chip, "--vary", "seed=1,2", "--out", out, "--report", base},
           {"validate", table, "--report", base},
           {"export", base, "--vcd", out, "--jsonl", base},
           {"export", source_path("tests/traces/samples/version1.trace"), "--vcd", out, "--jsonl", out}})
    expect_refusal(run_cli(command), 2, "cannot write");
  EXPECT_EQ(read_file(base), "base: blackhole\n");
}

TEST(InputTest, AHuggingFaceConfigSetsTheShape) {
  const TempDir folder;
  const std::string config =
      folder.write("config.json", R"({"text_config": {"num_attention_heads": 6, "hidden_size": 384,
    "head_dim": null, "num_key_value_heads": 2, "sliding_window": 8, "use_sliding_window": false}})");
  EXPECT_THAT(run_cli({"run", "kv_len=64", "model=" + config}).out, HasSubstr("6 heads on 2, dim 64, 64 bf16 keys\n"));
}

std::string npy(const std::string& header, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(NpyTest, ReadsOtherTypesAndOrders) {
  const auto values = [](const std::string& bytes) { return NpyView(bytes, "x").to_array().values; };
  EXPECT_THAT(values(npy("{'descr': '<f2', 'fortran_order': False, 'shape': (2,), }", "\0\x3C\0\xC1"s)),
              ElementsAre(1, -2.5));
  EXPECT_THAT(values(npy("{'descr': '>i2', 'fortran_order': False, 'shape': (1,), }", "\xFF\xFE")), ElementsAre(-2));
  EXPECT_THAT(values(npy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", "\1\4\2\5\3\6")),
              ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THROW(values(npy("{'descr': '<f8', 'fortran_order': False, 'shape': (9999999999, 9999999999), }", "12345678")),
               InputError);
  EXPECT_THROW(values(npy("{'descr': '<c8', 'fortran_order': False, 'shape': (1,), }", "12345678")), InputError);
}

TEST(ProgramTest, MistakesAreNamedByTheirPath) {
  const auto refuses = [](const std::string& assignment, const std::string& text) {
    expect_refusal(Rig{.reader = "return;", .overrides = {assignment}}.run(), 2, text);
  };
  refuses("program.circular_buffers.0.page=4",
          "program.circular_buffers.0 has the unknown field 'page'; did you mean 'pages'");
  refuses("program.circular_buffers.9.pages=4", "the index in program.circular_buffers.9.pages");
  refuses("program.circular_buffers.1.index=0", "circular buffer 0 of core 0,0 is already taken");
  refuses("program.kernels.0.runtime_args=[$scr]", "no buffer is named 'scr'");
  refuses("program.kernels.0.cores=0,10", "each y in program.kernels.0.cores");
  refuses("program.kernels.0.compile_args=[$core_index]", "belongs in runtime_args");
  refuses("program.kernels.0.defines.V=[7, 8]", "defines.V is a list or a map");
  const TempDir folder;
  const std::string wide = folder.write("wide.npy", to_npy({{4}, {-1, 255, 300, 0.5}}));
  refuses("program.buffers.dst={pages: 1, page_bytes: 4, format: uint8, init: " + wide + "}",
          "element 2 is 300, which uint8 cannot hold");
  expect_refusal(Rig{.reader = "int x = ;"}.run(), 2, "error: expected primary-expression");
}

TEST(ProgramTest, AFieldWithoutEffectIsSaid) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"program.buffers.dst.tolerance=0.1", "program.buffers.dst.tolerance has no effect without an expect"},
      {"program.host=[{delay: 1, cores: all}]", "program.host.0.cores has no effect on a delay"},
      {"program.host=[{delay: 1, words: [1]}]", "words has no effect without a write"},
      {"program.host=[{delay: 1, equals: 1}]", "equals has no effect without a wait"},
      {"program.host=[{cores: '0,0', wait: $semaphore(0), equals: 5, at_least: 0}]", "no effect beside at_least"}};
  for (const auto& [assignment, text] : cases) {
    const CliResult run = Rig{.reader = "return;", .overrides = {assignment}}.run();
    EXPECT_EQ(run.status, 0) << assignment;
    EXPECT_THAT(run.err, HasSubstr(text));
  }
}

TEST(ProgramTest, AnOverrideFindsAFieldInAnyCaseButANameOnlyInItsOwn) {
  const Rig rig = {.reader = "DPRINT << N << n << ENDL();",
                   .overrides = {"program.buffers.dst={Pages: 0}", "program.buffers.dst.pages=1",
                                 "program.Kernels.0.defines.N=1", "program.kernels.0.Defines.n=2"}};
  EXPECT_THAT(rig.run().err, HasSubstr("] 12\n"));
}

TEST(ProgramTest, PathsLeaveALinkedFolderAsTheShellsDo) {
  const TempDir folder;
  std::filesystem::create_directory_symlink(source_path("examples/starter"), folder.path("link"));
  EXPECT_EQ(run_json({folder.path("link"), "--trace", folder.path("run.trace")})["status"], "ok");
  EXPECT_EQ(run_cli({"replay", folder.path("run.trace"), "--json"}).json()["replay"]["verified"], true);
}

TEST(InputTest, ALinkedFileKeepsItsNameBehindALinkedFolder) {
  const TempDir folder;
  std::filesystem::create_directories(folder.path("real/inner"));
  std::filesystem::create_symlink(folder.write("blob", ""), folder.path("real/config.json"));
  std::filesystem::create_directory_symlink(folder.path("real/inner"), folder.path("link"));
  EXPECT_THAT(path_from(folder.path("link"), "../config.json"), testing::EndsWith("/real/config.json"));
}

TEST(ProgramTest, AFieldThatLooksLikeTheEndOfADocumentIsRefused) {
  const TempDir folder;
  expect_refusal(run_cli({"run", folder.write("s.yaml", "program:\n  --- buffers:\n    a: {b: c}\n  kernels:\n")}), 2,
                 "unknown field '--- buffers'");
}

TEST(ProgramTest, ArgumentsMayDifferFromCoreToCore) {
  const Rig rig = {
      .reader =
          R"(DPRINT << get_arg_val<uint32_t>(0) << " " << get_common_arg_val<uint32_t>(0) << " " << get_compile_time_arg_val(0) << ENDL();)",
      .overrides = {"program.kernels.0.cores=0,0-2,0", "program.kernels.0.runtime_args=[$core_index * 4 + 1]",
                    R"(program.kernels.0.core_args={"2,0": [77]})", "program.kernels.0.common_args=[1.0]",
                    "program.kernels.0.compile_args=[$accessor(src)]"}};
  const std::string printed = rig.run().err;
  EXPECT_THAT(printed, HasSubstr("] 5 1065353216 2\n"));
  EXPECT_THAT(printed, HasSubstr("] 77 1065353216 2\n"));
}

TEST(ProgramTest, AnIdleResidentKernelIsNoHangButAWaitingHostIs) {
  Rig rig = {
      .reader = "for (uint32_t done = 0;; *sem(1) = ++done) { while (*sem(0) == done) {} }",
      .overrides = {
          R"yaml(program.host=[{cores: "0,0", write: $semaphore(0), words: [1]}, {cores: "0,0", wait: $semaphore(1), equals: 1}])yaml"}};
  EXPECT_EQ(rig.run().json()["status"], "ok");
  rig.overrides.emplace_back("program.host.1.equals=2");
  EXPECT_EQ(rig.run().json()["status"], "deadlock");
}

TEST(ProgramTest, OneWrongPageAmongManyIsAMismatch) {
  const Rig rig = {.reader =
                       "for (int t = 0; t < 4000; ++t) { load_tile(t == 9 ? 8 : t, get_write_ptr(0)); store_tile(t, "
                       "get_write_ptr(0)); }",
                   .overrides = {kExpectCopy, "program.buffers.src.pages=4000", "program.buffers.dst.pages=4000",
                                 "program.buffers.dst.tolerance=0.05"}};
  const nlohmann::json result = rig.run().json();
  EXPECT_EQ(result["status"], "mismatch");
  EXPECT_THAT(result["check"]["detail"], HasSubstr("page 9 of 'dst'"));
}

}  // namespace
}  // namespace attnsim::test
