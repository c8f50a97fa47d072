// A trace is made to be shared: it says nothing of the machine that it was made on.
#include <gmock/gmock.h>

#include "base/files/files.h"
#include "base/files/npy.h"
#include "tests/support/cli.h"
#include "traces/file/trace_reader.h"

namespace attnsim::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class SharedTraceTest : public testing::Test {
 protected:
  /// Records the run, and expects that the trace names none of this machine's folders.
  CliResult record(std::vector<std::string> arguments, const std::string& working_folder = "/") {
    arguments.insert(arguments.begin(), {"run", "--trace", trace_});
    CliResult run = RunningCli(arguments, "cd '" + working_folder + "'").finish();
    EXPECT_LT(run.status, 2) << run.err;
    attachments_ = trace::TraceReader(trace_).attachments();
    everything_ = run_cli({"export", trace_, "--jsonl", "/dev/stdout"}).out;
    for (const auto& [name, bytes] : attachments_) everything_.append(name).append("\n").append(bytes);
    const std::string own_name = std::filesystem::path(folder_.path("x")).parent_path().filename();
    for (const std::string& secret : {own_name, source_path(""), std::string("/usr/")})
      EXPECT_EQ(everything_.find(secret), std::string::npos) << secret;
    return run;
  }

  nlohmann::json replay() const { return run_cli({"replay", trace_, "--json"}).json(); }

  TempDir folder_;
  std::string trace_ = folder_.path("run.trace");
  std::map<std::string, std::string> attachments_;
  std::string everything_;
};

TEST_F(SharedTraceTest, SourcesAndBinariesAreNamedFromTheScenario) {
  const std::string source = folder_.path("work/my kernel");
  folder_.write("work/lib/where.h", "inline const char* volatile where = __FILE__;\n");
  std::filesystem::copy(source_path("tests/cases/starved_consumer"), source);
  std::string reader = read_file(source + "/reader.cpp");
  reader.replace(reader.find("first < 7"), 9, "first < 7 && *where != 0");
  folder_.write("work/my kernel/reader.cpp", "#include <where.h>\n" + reader);
  const CliResult run = record({source, "program.kernels.0.include_dirs=[" + folder_.path("work/lib") + "]"});
  EXPECT_THAT(run.err, HasSubstr("run.trace holds the run's events, result, scenario and chip; the text of 3 source"));
  EXPECT_THAT(attachments_, Contains(testing::Key("source/reader.cpp")));
  EXPECT_THAT(attachments_, Contains(testing::Key("source/../lib/where.h")));
  std::filesystem::remove_all(folder_.path("work"));
  EXPECT_EQ(replay()["replay"]["verified"], true);
  EXPECT_EQ(replay()["blocked"][0]["source"], "writer.cpp:8");
}

TEST_F(SharedTraceTest, TensorsChipsAndModelsFromElsewhereLeaveTheirFoldersOut) {
  const std::string base = folder_.write("chips/base.yaml", "base: blackhole\n");
  folder_.write("llama-3-8b/config.json", R"({"model_type": "llama", "num_attention_heads": 1, "hidden_size": 32})");
  const std::vector<std::string> keys = {
      "chip=" + folder_.write("chips/mine.yaml", "base: " + base + "\nclock_mhz: 900\n"),
      "model=" + folder_.path("llama-3-8b"), "kv_len=32",
      "query=" + folder_.write("data/q.npy", to_npy({{1, 1, 1, 32}, std::vector<float>(32, 1)}))};
  for (const std::string& working_folder : {std::string("/"), std::string("/usr"), folder_.path()}) {
    EXPECT_THAT(record(keys, working_folder).err, HasSubstr("the model's shape; the contents of 1 input file\n"));
    EXPECT_EQ(replay()["replay"]["verified"], true);
  }
  EXPECT_THAT(attachments_["scenario.yaml"], HasSubstr("query: data/q.npy\n"));
}

TEST_F(SharedTraceTest, OfAConfigItHoldsOnlyWhatTheRunNeeds) {
  const std::string config =
      folder_.write("config.json", R"({"_name_or_path": "/models/unreleased", // a unreleased note
    "model_type": "llava", "vision_config": {"_name_or_path": "unreleased/tower"},
    "text_config": {"_name_or_path": "unreleased/text", "model_type": "llama", "num_attention_heads": 2, "hidden_size": 64}})");
  record({"model=" + config, "kv_len=32"});
  EXPECT_EQ(everything_.find("unreleased"), std::string::npos);
  EXPECT_EQ(replay()["replay"]["verified"], true);
}

TEST_F(SharedTraceTest, AGpuKernelIsNamedFromTheScenario) {
  record({source_path("examples/gpu_faults/wrong_byte_count.yaml")});
  EXPECT_THAT(attachments_, Contains(testing::Key("source/faulty_decode.cpp")));
  EXPECT_THAT(attachments_["scenario.yaml"], Not(HasSubstr("/")));
}

}  // namespace
}  // namespace attnsim::test
