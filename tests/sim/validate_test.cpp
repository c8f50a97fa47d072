#include <gmock/gmock.h>

#include "base/files/files.h"
#include "base/text/text.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

CliResult validate(const std::string& table, const std::vector<std::string>& options = {"--json"}) {
  const TempDir folder;
  std::vector<std::string> arguments = {"validate", folder.write("table.csv", table)};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return run_cli(arguments);
}

const std::string kOwnTable = "kernel,bytes,time_us\nnoc_transfers,64,0.25\nnoc_transfers,,0.5\nnoc_transfers,8192,1\n";

TEST(Validate, ARowIsTheRunThatItsArgumentsGive) {
  const json report = validate(kOwnTable).json();
  ASSERT_EQ(report["rows"].size(), 3);
  double sum = 0;
  for (const json& row : report["rows"]) {
    EXPECT_EQ(row["predicted"], run_json(row["args"])["time_us"]);
    sum += std::abs(row["predicted"].get<double>() / row["measured"].get<double>() - 1);
  }
  EXPECT_NEAR(report["mean_error_pct"], 100 * sum / 3, 1e-9);
}

TEST(Validate, TheMeasurementDoesNotReachThePrediction) {
  const json rows = validate("kernel,time_us\nnoc_transfers,1\nnoc_transfers,1000\n").json()["rows"];
  EXPECT_EQ(rows[0]["args"], json::array({"kernel=noc_transfers"}));
  EXPECT_EQ(rows[0]["predicted"], rows[1]["predicted"]);
}

TEST(Validate, AKeyAddedToAPublishedTableIsSaidToHaveNoEffect) {
  const std::vector<std::string> lines = split(read_file(source_path("tests/measured/h100/fa3_paged.csv")), "\n");
  const CliResult run = validate(lines.at(0) + ",chip.sms\n" + lines.at(1) + ",8\n");
  EXPECT_THAT(split(run.err, "\n"), testing::ElementsAre(HasSubstr("does not use the column chip.sms")));
}

TEST(Validate, AKeyMayShareItsNameWithAColumnOfAnUnmodelledTable) {
  EXPECT_EQ(validate("chip,kernel,n,k,weight_bits,cooperative,time_us\nh100,gemm,128,128,4,true,5\n").status, 0);
}

TEST(Validate, ThePrintedArgumentsAreQuotedForAShell) {
  EXPECT_THAT(validate("kv_len,time_us\n\"17;90\",20\n", {}).out, HasSubstr("'kv_len=17;90'"));
}

TEST(Validate, EveryThirdRowIsHeldOut) {
  const json held_out = validate(kOwnTable, {"--json", "--part", "held-out"}).json()["rows"];
  ASSERT_EQ(held_out.size(), 1);
  EXPECT_EQ(held_out[0]["line"], 4);
  EXPECT_EQ(validate(kOwnTable, {"--json", "--part", "fit"}).json()["rows"].size(), 2);
  EXPECT_THAT(validate(kOwnTable, {}).out, AllOf(HasSubstr("median"), HasSubstr("held out"), HasSubstr("worst rows")));
}

TEST(Validate, ReadsTablesAsSpreadsheetsSaveThem) {
  const json expected = validate("kernel,peers,time_us\nnoc_transfers,\"2,3\",0.25\n").json()["rows"][0];
  for (const char* table : {
           "\xEF\xBB\xBFKernel,Peers,Time_us\r\nnoc_transfers, \"2,3\" ,0.25\r\n",
           "My runs;;\n;;\nkernel;peers;time_us\n\n\"noc_transfers\";\"2,3\";0,25\n;;\n",
           "\"kernel\";\"peers\";\"time_us\"\rnoc_transfers;2,3;0,25",
           "kernel\tpeers\ttime_us\tnote\nnoc_transfers\t2,3\t0.25\t\"two \"\"short\"\"\nlines\"\n",
       }) {
    const json row = validate(table).json()["rows"][0];
    for (const char* field : {"args", "measured", "predicted"}) EXPECT_EQ(row[field], expected[field]) << table;
  }
}

TEST(Validate, RefusesANumberThatCouldBeReadInTwoWays) {
  for (const char* table :
       {"kv_len\ttime_us\n64\t1,025\n", "chip.clock_mhz;kv_len;time_us\n1.350;64;9\n", "kv_len,time_us,\n64,25,5\n"}) {
    const CliResult run = validate(table);
    EXPECT_EQ(run.status, 2) << table;
    EXPECT_THAT(run.err, HasSubstr("line 2: "));
  }
}

TEST(Validate, WarnsOfWhatMayNotBeMeant) {
  EXPECT_THAT(validate("name,kv_len,time_us\na,64,9\nmean,,9\n").err, HasSubstr("line 3 has no key"));
  EXPECT_EQ(validate("kv_len\ttime_us\n64\t1,025\n32\t0,5\n").err, "");
  EXPECT_THAT(validate("kv_len,time_us\n64,9\n", {"--part", "held-out"}).err, HasSubstr("no row in the part held-out"));
}

TEST(Validate, ARowThatCannotRunFailsTheTableAndLeavesNoAverage) {
  const std::string table = "kernel,noc,time_us\nnoc_transfers,2,1\nnoc_transfers,1,1\n";
  const CliResult result = validate(table);
  EXPECT_EQ(result.status, 2);
  const json report = result.json();
  EXPECT_THAT(report["rows"][0]["reason"].get<std::string>(), HasSubstr("noc"));
  EXPECT_TRUE(report["rows"][1]["predicted"].is_number());
  EXPECT_EQ(report["failed"], 1);
  for (const json& part : {report, report["fit"], report["tables"][0]}) EXPECT_TRUE(part["mean_error_pct"].is_null());
  EXPECT_THAT(validate(table, {}).out,
              AllOf(HasSubstr("1 of 2 rows could not run"), testing::Not(HasSubstr("median"))));
}

TEST(Validate, AFailedRowGivesTheExitStatusOfItsRun) {
  const std::string table = "chip,kv_len,head_dim,v_head_dim,max_cycles,time_us\nh100,64,,,,5\n";
  EXPECT_EQ(validate(table).status, 0);
  EXPECT_EQ(validate(table + "h100,64,,,100,5\n").status, 1);
  EXPECT_EQ(validate(table + "h100,64,64,640,,5\n").status, 3);
}

TEST(Validate, RowsThatTimeOtherProgramsForComparisonAreNotScored) {
  const CliResult result = validate("op,m,n,read_bytes,write_bytes,time_us\nrmsnorm,1,64,1,1,2\nempty,1,1,0,0,1\n", {});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("not scored: 1 row"));
}

TEST(Validate, ATableRunsOnlyAKernelFileThatTheCommandLineNames) {
  const TempDir folder;
  const std::string kernel = folder.write("mine.cpp", "#error it was compiled\n");
  const std::string table = folder.write("t.csv", "chip,kernel,time_us\nh100,elementwise,2\nh100,mine.cpp,2\n");
  const CliResult refused = run_cli({"validate", table});
  EXPECT_EQ(refused.status, 2);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, AllOf(HasSubstr("line 3"), HasSubstr("--allow-kernel")));
  EXPECT_THAT(run_cli({"validate", table, "--allow-kernel", kernel, "--json"}).out, HasSubstr("it was compiled"));
}

TEST(Validate, SaysWhatIsWrongWithATable) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"", "empty"},
      {"kv_len,time_us\n", "no rows"},
      {"a,b\n1,2\n", "time_us"},
      {"kv_lne,time_us\n1,2\n", "kv_len"},
      {"kv_len,kv_len,time_us\n1,1,2\n", "twice"},
      {"kv_len,time_us\n\n32,fast\n", "line 3"},
      {"kv_len,time_us\n32,0\n", "line 2"},
      {"kv_len,time_us\n32,64,1\n", "line 2"},
      {"kv_len,time_us\n\"32,1\n", "line 2"},
      {"chip,placement,processor,noc,increments,timed,measured_cycles\n", "increment_value"},
  };
  for (const auto& [table, message] : mistakes) {
    const CliResult result = validate(table);
    EXPECT_EQ(result.status, 2) << table;
    EXPECT_THAT(result.err, AllOf(HasSubstr("table.csv"), HasSubstr(message)));
  }
}

TEST(Validate, PublishedTablesWithoutAModelSaySo) {
  EXPECT_EQ(validate("chip,op,measured_cycles_per_tile\nblackhole,exp,9\n").status, 3);
  EXPECT_EQ(validate("batch,smem_bytes,time_us\n1,1,9\n").status, 3);
}

/// The mean error of a sample in tests/measured. After a change to the model that moves it, give the full table to
/// scripts/accuracy as well.
class Drift : public testing::TestWithParam<std::pair<std::string, double>> {};

std::string table_name(const testing::TestParamInfo<Drift::ParamType>& sample) {
  return std::filesystem::path(sample.param.first).filename();
}

TEST_P(Drift, TheSampleKeepsItsError) {
  const auto& [table, error] = GetParam();
  const json report = run_cli({"validate", source_path("tests/measured/" + table + ".csv"), "--json"}).json();
  ASSERT_EQ(report["failed"], 0);
  EXPECT_NEAR(report["mean_error_pct"], error, 0.3);
}

INSTANTIATE_TEST_SUITE_P(Tensix, Drift,
                         testing::ValuesIn(std::vector<Drift::ParamType>{{"noc_point_to_point", 1.85},
                                                                         {"noc_unicast_many", 3.87},
                                                                         {"noc_multicast", 4.14},
                                                                         {"noc_atomic_barrier_each", 1.97},
                                                                         {"dram_one_core", 3.47},
                                                                         {"dram_all_cores", 5.85},
                                                                         {"sdpa_decode", 6.46},
                                                                         {"sdpa_prefill", 11.22},
                                                                         {"foundry_attention", 10.06},
                                                                         {"matmul_grid", 11.23},
                                                                         {"tensix_published", 12.43}}),
                         table_name);

INSTANTIATE_TEST_SUITE_P(GpuAttention, Drift,
                         testing::Values(Drift::ParamType{"h100/samples/fa3_paged", 5.43},
                                         Drift::ParamType{"h100/samples/triton_sdpa", 5.98},
                                         Drift::ParamType{"h100/triton_unaligned_mask", 9.81},
                                         Drift::ParamType{"serving_attention", 14.36},
                                         Drift::ParamType{"serving_latent", 14.77}),
                         table_name);

INSTANTIATE_TEST_SUITE_P(GpuLayer, Drift,
                         testing::Values(Drift::ParamType{"h100/samples/gemm_bf16", 4.15},
                                         Drift::ParamType{"h100/samples/machete_w4a16", 4.88},
                                         Drift::ParamType{"h100/samples/ragged_prefill", 5.21},
                                         Drift::ParamType{"h100/samples/h100_dense", 5.23},
                                         Drift::ParamType{"h100/samples/h100_fp8", 2.34},
                                         Drift::ParamType{"h100/samples/h100_moe", 6.25},
                                         Drift::ParamType{"h100/elementwise", 8.08}),
                         table_name);

TEST(Validate, OnlyAServingTablesOwnHeaderMakesItsRowsAnEnginesCalls) {
  const TempDir folder;
  const auto appends = [&](const std::string& first_columns, const std::string& first_cells) {
    const std::string text = first_columns + ",batch,heads,kv_heads,head_dim,kv_len,page_size,kv_format,time_us\n" +
                             first_cells + ",1,1,1,64,64,64,bf16,9\n";
    const json row = run_cli({"validate", folder.write("t.csv", text), "--json"}).json()["rows"][0];
    EXPECT_EQ(row["failed"], false);
    return std::ranges::count(row["args"].get<std::vector<std::string>>(), "append=1") != 0;
  };
  EXPECT_TRUE(appends("chip,kernel", "h100,fa3_paged"));
  EXPECT_FALSE(appends("kernel,chip", "fa3_paged,h100"));
  EXPECT_FALSE(appends("chip,kernel", "blackhole,flash_decode"));
}

TEST(Validate, RegretIsWhatThePredictedBestLosesAndARowWithoutATimeMustBeRefused) {
  const TempDir folder;
  const std::string table = folder.write(
      "t.csv",
      "group,batch,heads,kv_heads,q_len,kv_len,head_dim,causal,mask,mma,block_m,block_n,warps,stages,status,time_us\n"
      "a,1,1,1,1,1024,128,0,0,mma_sync,32,32,4,2,ok,20\n"
      "a,1,1,1,1,1024,128,0,0,mma_sync,32,128,4,2,ok,25\n"
      "a,1,1,1,1,1024,128,0,0,wgmma,64,256,8,3,out_of_shared_memory,\n");
  const CliResult result = run_cli({"validate", table, "--json"});
  EXPECT_EQ(result.status, 0);
  const json report = result.json();
  EXPECT_EQ(report["regret_pct"], 25);
  EXPECT_TRUE(report["rows"][2]["predicted"].is_null() && report["rows"][2]["measured"].is_null());
}

/// A recording of one processor, on NoC 0.
class Recording {
 public:
  explicit Recording(int row = 1) : row_(row) {
    events_.push_back({{"proc", "BRISC"}, {"sx", 1}, {"sy", row}, {"zone", "BRISC-KERNEL"}, {"timestamp", 0}});
  }

  Recording& add(int cycle, const std::string& type, const json& fields = json::object()) {
    events_.push_back(
        {{"proc", "BRISC"}, {"sx", 1}, {"sy", row_}, {"noc", "NOC_0"}, {"type", type}, {"timestamp", cycle}});
    events_.back().update(fields);
    return *this;
  }
  Recording& read_dram(int cycle, int stall) {
    add(cycle, "READ", {{"dx", 0}, {"dy", 11}, {"num_bytes", 2048}});
    return add(cycle + 100, "READ_BARRIER_START").add(cycle + 100 + stall, "READ_BARRIER_END");
  }

  std::string text() const { return events_.dump(); }
  CliResult replay(const std::string& option = "--json") const {
    const TempDir folder;
    return run_cli({"replay", folder.write("calls.json", text()), option});
  }

 private:
  int row_;
  json events_ = json::array();
};

TEST(NocReplay, KeepsTheGapsAndDecidesTheStalls) {
  const json quick = Recording().read_dram(200, 400).read_dram(900, 400).replay().json();
  const json stalled = Recording().read_dram(200, 5400).read_dram(5900, 400).replay().json();
  const json paused = Recording().read_dram(200, 400).read_dram(5900, 400).replay().json();
  EXPECT_EQ(quick["replay"]["recorded_cycles"], 1400);
  EXPECT_EQ(quick["traffic"]["dram_read_bytes"], 4096);
  EXPECT_EQ(stalled["cycles"], quick["cycles"]);
  EXPECT_EQ(paused["cycles"], quick["cycles"].get<int>() + 5000);
}

TEST(NocReplay, PlaysWritesMulticastsAndAtomicsAndNamesWhatItCannot) {
  const json corners = {
      {"mcast_start_x", 1}, {"mcast_start_y", 1}, {"mcast_end_x", 3}, {"mcast_end_y", 3}, {"num_bytes", 64}};
  Recording recording;
  recording.add(100, "WRITE_", {{"dx", 5}, {"dy", 2}, {"num_bytes", 1024}}).add(200, "WRITE_MULTICAST", corners);
  recording.add(300, "WRITE_BARRIER_START").add(900, "WRITE_BARRIER_END");
  recording.add(1000, "SEMAPHORE_INC", {{"dx", 2}, {"dy", 2}}).add(1100, "ATOMIC_BARRIER").add(1500, "SEMAPHORE_WAIT");
  const json result = recording.replay().json();
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(result["traffic"]["noc_transactions"], 3);
  EXPECT_EQ(result["traffic"]["dram_write_bytes"], 1024);
  EXPECT_THAT(
      recording.replay("chip=wormhole").out,
      AllOf(HasSubstr("recorded  1500"), HasSubstr("semaphore wait: not modelled"), HasSubstr("busiest links")));
  EXPECT_EQ(Recording().add(1, "FABRIC_UNICAST_WRITE").replay().status, 3);
}

TEST(NocReplay, SwitchesOnRowsThatTheChipFileHasFusedOff) {
  const json result = Recording(11).read_dram(200, 400).replay().json();
  EXPECT_EQ(result["status"], "ok");
  EXPECT_THAT(result["replay"]["args"].get<std::vector<std::string>>(), Contains(HasSubstr("chip.tensix_rows")));
  EXPECT_EQ(Recording(40).read_dram(200, 400).replay().status, 2);
}

TEST(NocReplay, SaysThatItRunsNoOtherKernel) {
  const Recording recording = Recording().read_dram(200, 400);
  const CliResult plain = recording.replay("chip=wormhole");
  const CliResult with_kernel = recording.replay("kernel=flash_decode");
  EXPECT_EQ(plain.err, "");
  EXPECT_THAT(with_kernel.err, HasSubstr("does not use the key kernel"));
  EXPECT_EQ(with_kernel.out, plain.out);
}

TEST(NocReplay, ItsReportDoesNotReplaceItsChipFile) {
  const TempDir folder;
  const std::string chip = folder.write("chip.yaml", "base: wormhole\n");
  const std::string calls = folder.write("calls.json", Recording().read_dram(200, 400).text());
  EXPECT_THAT(run_cli({"replay", calls, "chip=" + chip, "--report", chip}).err, HasSubstr("is not a report"));
}

TEST(NocReplay, ValidateFindsTracesBesideTheirTable) {
  const TempDir folder;
  const Recording recording = Recording().read_dram(200, 400);
  folder.write("one.json", recording.text());
  const std::string table = folder.write("spans.csv", "file,chip,measured_span_cycles\none.json,wormhole_b0,700\n");
  const json row = run_cli({"validate", table, "--json"}).json()["rows"][0];
  EXPECT_EQ(row["predicted"], recording.replay().json()["cycles"]);
  EXPECT_EQ(row["predicted"], run_json(row["args"])["cycles"]);
}

}  // namespace
}  // namespace attnsim::test
