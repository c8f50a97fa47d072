// Sweeps, from the command line to the table.
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>

#include "base/error.h"
#include "base/files/files.h"
#include "base/text/text.h"
#include "sim/scenario/sheet.h"
#include "sim/sweep/points/points_file.h"
#include "sim/sweep/winners.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Texts = std::vector<std::string>;

Texts values_of(const std::string& list) {
  const Axis axis("key=" + list);
  Texts values(axis.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = axis[i];
  return values;
}

TEST(AxisTest, TakesListsAndRanges) {
  EXPECT_THAT(values_of("0,16..1k*4"), ElementsAre("0", "16", "64", "256", "1024"));
  EXPECT_THAT(values_of("1..3, 0..100+50"), ElementsAre("1", "2", "3", "0", "50", "100"));
  EXPECT_THAT(values_of("1..1000*10,0.1..0.3+0.1"), ElementsAre("1", "10", "100", "1000", "0.1", "0.2", "0.3"));
  EXPECT_THAT(values_of("[17,900],'0,0',../chip.yaml,"), ElementsAre("[17,900]", "0,0", "../chip.yaml", ""));
  for (const char* bad : {"", "8..1", "0..8*2", "1..8*1", "1..8+0", "1..x", "[1,2", "1,024", "1..1e300"})
    EXPECT_THROW(values_of(bad), InputError) << bad;
}

TEST(SheetTest, ReadsNumbersInEitherStyleAndRefusesWhatIsAmbiguous) {
  const auto number = [](const std::string& rows) {
    const Sheet sheet =
        find_sheet("```csv\nTime US;x\n" + rows + "\n```\n", [](auto name) { return name == "time_us"; });
    return sheet.number_in(sheet.records.front().cells.front());
  };
  for (const char* rows : {"1250,75", "1.250,75", "1,250.75", "1\u00A0250,75"})
    EXPECT_EQ(number(rows), 1250.75) << rows;
  for (const char* rows : {"1,250", "1.250;0.5", "1,250;0,5"}) EXPECT_EQ(number(rows), 1.25) << rows;
  for (const char* rows : {"1.250", "1.250;0,5", "1,250;0.5", "1.25,5"}) EXPECT_EQ(number(rows), std::nullopt) << rows;
}

PointsFile points_in(const std::string& text) { return PointsFile::parse(text, ""); }

TEST(PointsFileTest, PassesOverATitleThatHoldsAKey) {
  for (const std::string title : {"Model,Llama 3", "Batch", "Batch,,", "Sweep of kv_len, page_size, and more"}) {
    for (const char* table : {"\n\nkv_len,page_size\n512,32\n", "\nkv_len;page_size;note\n512;32;batch\n"}) {
      const PointsFile file = points_in(title + table);
      EXPECT_THAT(file.keys, ElementsAre("kv_len", "page_size")) << title;
      EXPECT_THAT(file.rows, ElementsAre(ElementsAre("512", "32"))) << title;
    }
  }
}

TEST(PointsFileTest, RefusesByLineWhatCouldBeReadInTwoWays) {
  for (const char* text : {"kv_len,batch\n\n#N/A,2\n512,2\n", "name,seed\n# A remark\n#1 short,1\n",
                           "chip.clock_mhz;seed\n900;1\n1.350;1\n", "Title\nchip.clock_mhz,\n900,5\n",
                           "note,seed\na,1\n\"b\" or c,\"2\"\n"})
    EXPECT_THAT([&] { points_in(text); }, testing::ThrowsMessage<InputError>(HasSubstr("line 3: "))) << text;
}

TEST(PointsFileTest, PassesOverCommentsAndKeepsCountOfLines) {
  const PointsFile file =
      points_in("\"Big\" sweep\nkv_len,note\n#256,a\n#TODO\n64,\"two\nlines\"\n\n512,the \"slow\" one");
  EXPECT_THAT(file.rows, ElementsAre(Texts{"64"}, Texts{"512"}));
  EXPECT_THAT(file.lines, ElementsAre(5, 8));
}

class SweepTest : public testing::Test {
 protected:
  /// Of a small decode, into `out_`.
  Texts command(const std::string& words) const { return split("sweep kv_len=64 --out " + out_ + " " + words, " "); }
  CliResult sweep(const std::string& words) const { return run_cli(command(words)); }

  Texts column(const std::string& name) const {
    const std::vector<CsvRecord> records = parse_csv(read_file(out_), ',');
    const auto index = std::ranges::find(records.front().cells, name) - records.front().cells.begin();
    Texts cells;
    for (auto record = records.begin() + 1; record != records.end(); ++record) cells.push_back(record->cells.at(index));
    return cells;
  }

  static bool has_lines(const std::string& path, int count) {
    return std::filesystem::exists(path) && std::ranges::count(read_file(path), '\n') >= count;
  }

  TempDir folder_;
  std::string out_ = folder_.path("out.csv");
};

TEST_F(SweepTest, EachRowEqualsItsSingleRun) {
  const CliResult run = sweep("--vary chip.dram_banks=4,8 --vary block_tiles=1,2,512 --vary splits=2");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "attnsim: warning: resident_decode does not use the key splits\n");
  EXPECT_THAT(read_file(out_),
              testing::StartsWith("chip.dram_banks,block_tiles,splits,status,cycles,time_us,bound,reason,"));
  EXPECT_THAT(column("block_tiles"), ElementsAre("1", "2", "512", "1", "2", "512"));
  EXPECT_THAT(column("status"), ElementsAre("ok", "ok", "invalid", "ok", "ok", "invalid"));
  EXPECT_THAT(column("reason")[2], HasSubstr("L1"));
  for (const std::size_t row : {0, 1, 3, 4}) {
    const nlohmann::json single = run_json({"kv_len=64", "chip.dram_banks=" + column("chip.dram_banks")[row],
                                            "block_tiles=" + column("block_tiles")[row]});
    EXPECT_EQ(column("cycles")[row], single["cycles"].dump());
    EXPECT_EQ(column("rel_error")[row], single["check"]["rel_error"].dump());
  }
}

TEST_F(SweepTest, ABadCellIsNamedByItsLine) {
  const std::string points =
      folder_.write("points.csv", "Block sizes\r\nblock_tiles;note\r\n1;\r\n\r\n2x;typo\r\n2;\r\n");
  EXPECT_THAT(sweep("--points " + points + " --vary seed=1,2").out, HasSubstr("(" + points + ":5): block_tiles must"));
  EXPECT_THAT(column("status"), ElementsAre("ok", "ok", "invalid", "invalid", "ok", "ok"));
}

TEST(PointsTest, AQuotedCellMayEndInAnotherSeparator) {
  EXPECT_THAT(PointsFile::parse("seed,note\n1,\"slow, see above;\"\n", "").rows, ElementsAre(Texts{"1"}));
  EXPECT_THAT([] { PointsFile::parse("seed;note\n1;\"slow\n", ""); },
              testing::ThrowsMessage<InputError>(HasSubstr("line 2: a quote is never closed")));
}

TEST(PointsTest, AUsersNameIsNoPath) {
  const std::string text = "program.kernels.0.defines.KEY,program.kernels.0.named_args.value,param.key,key\n1,2,3,k\n";
  EXPECT_THAT(PointsFile::parse(text, "sub").rows, ElementsAre(Texts{"1", "2", "3", "sub/k"}));
}

TEST_F(SweepTest, WithoutSlurmAnEarlierTableIsNotOverwritten) {
  folder_.write("out.csv", "kept");
  const CliResult run = RunningCli(command("--vary seed=1,2 --overwrite --slurm"), "export PATH=/absent").finish();
  EXPECT_THAT(run.err, HasSubstr("--slurm needs sbatch"));
  EXPECT_EQ(read_file(out_), "kept");
}

TEST_F(SweepTest, AHangKeepsItsReasonAndNamesStayText) {
  const CliResult run =
      run_cli({"sweep", source_path("tests/cases/block_exceeds_buffer"), "--out", out_, "--vary",
               "program.circular_buffers.0.name==1+1", "--vary", "program.circular_buffers.0.pages=2,4"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(column("status"), ElementsAre("deadlock", "ok"));
  EXPECT_THAT(column("reason")[0], testing::ContainsRegex("^deadlock at reader.cpp:[0-9]+: .*'=1\\+1'"));
  EXPECT_EQ(column("program.circular_buffers.0.name")[0], "'=1+1");
}

TEST_F(SweepTest, ACrashOrATimeoutCostsNoOtherPoint) {
  const std::string points = "--timing-only --vary kv_len=1m,64 kv_heads=32 kv_read=tile ";
  EXPECT_EQ(RunningCli(command(points), "ulimit -c 0; ulimit -t 1").finish().status, 0);
  EXPECT_THAT(column("status"), ElementsAre("crashed", "ok"));
  EXPECT_EQ(sweep(points + "--overwrite --timeout 1").status, 0);
  EXPECT_EQ(column("reason")[0], "stopped at the time limit of 1 s");
  EXPECT_THAT(column("time_limit_s"), ElementsAre("1", ""));
}

TEST_F(SweepTest, ALargerTimeoutRetriesOnlyThePointsThatReachedTheEarlierOne) {
  const std::string points = "--timing-only --no-rerun --vary kv_len=32,64,96 ";
  sweep(points);
  const std::string whole = read_file(out_);
  const std::vector<std::string> lines = split(whole, "\n");
  const std::string stopped = "64,invalid,,,,stopped at the time limit of 50 s,,,,,,,,,,50," + column("sweep")[1];
  // The mark shows that the last point does not run again.
  std::string marked = lines[3];
  marked.replace(marked.find(",ok,"), 4, ",fault,");
  const auto table = [&](const std::string& second) {
    return lines[0] + "\n" + lines[1] + "\n" + second + "\n" + marked + "\n";
  };
  std::ofstream(out_) << table(stopped);
  EXPECT_EQ(sweep(points + "--resume --timeout 50").status, 0);
  EXPECT_EQ(read_file(out_), table(stopped));
  EXPECT_EQ(sweep(points + "--resume --timeout 100").status, 0);
  EXPECT_EQ(read_file(out_), table(lines[2]));
  EXPECT_FALSE(std::filesystem::exists(out_ + ".pending"));
}

TEST_F(SweepTest, AKilledSweepResumesToTheSameTable) {
  const std::string points = "--timing-only --no-rerun --vary seed=1..4 --vary kv_len=2k,32..128+32 --jobs 3 ";
  sweep(points);
  const std::string whole = read_file(out_);
  for (const int signal : {SIGKILL, SIGINT}) {
    std::filesystem::remove(out_);
    const RunningCli running(command(points));
    wait_until([&] { return has_lines(out_, 2); });
    const CliResult killed = running.finish(signal);
    EXPECT_EQ(killed.err.find("add --resume") != std::string::npos, signal == SIGINT);
    EXPECT_LT(read_file(out_).size(), whole.size());
    EXPECT_EQ(sweep(points + "--resume").status, 0);
    EXPECT_EQ(read_file(out_), whole);
    EXPECT_FALSE(std::filesystem::exists(out_ + ".pending"));
  }
}

TEST_F(SweepTest, ARowBehindASlowPointIsOnDiskAtOnce) {
  const Sweep points({.varied = {"seed=1..3"}});
  {
    TableFile table(points, out_, Existing::kRefuse);
    table.add({points, 1, {"ok", "7"}});
  }
  TableFile table(points, out_, Existing::kResume);
  EXPECT_EQ(table.finished(), 1);
  table.add({points, 0, {"ok", "5"}});
  EXPECT_THAT(column("cycles"), ElementsAre("5", "7"));
}

TEST_F(SweepTest, AFullDiskOrATornLineLosesNoRow) {
  const std::string points = "--timing-only --vary seed=1..12 ";
  const CliResult full = RunningCli(command(points + "--jobs 1"), "ulimit -f 1").finish();
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, HasSubstr("cannot write"));
  const std::string kept = read_file(out_);
  EXPECT_TRUE(has_lines(out_, 3) && kept.ends_with('\n'));
  sweep(points + "--resume");
  const std::string whole = read_file(out_);
  EXPECT_TRUE(whole.starts_with(kept) && has_lines(out_, 13));
  for (const std::size_t size : {std::size_t{5}, whole.size() - 20}) {
    folder_.write("out.csv", whole.substr(0, size));
    sweep(points + "--resume");
    EXPECT_EQ(read_file(out_), whole);
  }
}

TEST_F(SweepTest, AnExistingFileIsKeptUnlessItIsThisSweeps) {
  const std::string chip = "chip=" + folder_.write("chip.yaml", "base: blackhole\n");
  sweep(chip + " --vary seed=1,2");
  const std::string before = read_file(out_);
  const auto refuses = [&](const std::string& words, const std::string& text) {
    const CliResult run = sweep(chip + " " + words);
    EXPECT_EQ(run.status, 2) << words;
    EXPECT_THAT(run.err, HasSubstr(text));
    EXPECT_EQ(read_file(out_), before);
  };
  refuses("--vary seed=1,2", "exists");
  refuses("--vary sed=1,2 --overwrite", "did you mean 'seed'");
  refuses("--vary chip.dram_bank=1 --overwrite", "did you mean 'dram_banks'");
  refuses("--vary seed=1..9999 --vary batch=1..9999 --overwrite", "limit of 10000000 points");
  refuses("--vary seed=1,2 --resume --report " + out_, "writes something else to it");
  for (const char* other : {"--vary seed=1,3", "--vary seed=1", "--vary batch=1,2"})
    refuses(std::string(other) + " --resume", "different sweep");
}

TEST_F(SweepTest, ATableInAnotherFolderServesAsPoints) {
  const std::string chip = std::filesystem::relative(folder_.write("chip.yaml", "base: blackhole\n"));
  sweep("--vary chip=" + chip);
  const std::filesystem::path deeper = folder_.path("a/b/c/d/e/f/g/h");
  std::filesystem::create_directories(deeper);
  std::filesystem::rename(out_, deeper / "first.csv");
  sweep("--points " + (deeper / "first.csv").string());
  EXPECT_THAT(column("status"), ElementsAre("ok"));
}

TEST_F(SweepTest, PointsAsASpreadsheetSavesThemGiveTheCleanTable) {
  const std::string options = "--timing-only --no-rerun --overwrite --vary seed=1,2 --points ";
  sweep(options + folder_.write("clean.csv", "batch,chip.clock_mhz\n2,800.5\n,900\n"));
  EXPECT_THAT(column("batch"), ElementsAre("2", "2", "", ""));
  const std::string clean = read_file(out_);
  const std::string saved = "My points;;\r\n\r\nNote;Batch;Chip.Clock_MHz\r\n\"a; b\";\"2\";800,5\r\n;;\r\nc;;900\r\n";
  std::string wide = "\xFF\xFE";
  for (const char letter : saved) wide += {letter, '\0'};
  const std::string with_decimals = "batch;chip.clock_mhz\n2,00;800,50\n;900,00\n";
  const std::string markdown = "| batch | chip.clock_mhz |\n|---|--:|\n| 2 | 800.5 |\n| | 900 |\n";
  for (const std::string& text : {"\xEF\xBB\xBF" + saved, wide, with_decimals, markdown}) {
    EXPECT_EQ(sweep(options + folder_.write("saved.csv", text)).status, 0);
    EXPECT_EQ(read_file(out_), clean);
  }
  EXPECT_THAT(sweep(options + folder_.write("bad.csv", "batch\n1\n1,2\n")).err, HasSubstr("bad.csv: line 3: 2 cells"));
}

TEST_F(SweepTest, TheWinnersOfATimingSweepAreRunWithValues) {
  const nlohmann::json summary = sweep("--timing-only --json --vary kv_len=64,128 --vary kv_read=tile,block").json();
  ASSERT_EQ(summary["shapes"].size(), 2);
  const nlohmann::json& shape = summary["shapes"][1];
  EXPECT_EQ(shape["best"]["command"], "attnsim run kv_len=64 kv_len=128 kv_read=block --timing-only");
  EXPECT_EQ(shape["with_values"]["rel_error"], run_json({"kv_len=128"})["check"]["rel_error"]);
}

TEST_F(SweepTest, TiesAndTheFrontFollowFromTheRows) {
  const Sweep points({.varied = {"block_tiles=1..6"}});
  TableFile table(points, out_, Existing::kRefuse);
  const std::vector<Texts> rows = {{"ok", "200", "10"}, {"ok", "104", "20"}, {"ok", "106", "30"},
                                   {"ok", "100", "50"}, {"ok", "100", "40"}, {"mismatch", "1", "1"}};
  for (std::size_t i = 0; i < rows.size(); ++i)
    table.add({points, i, {rows[i][0], "", rows[i][1], "", "", rows[i][2], "", "", "", "", "", "5"}});
  const ShapeWinners shape = Winners::of(points, table).shapes.at(0);
  const auto point = [](std::size_t number) { return testing::Property(&SweepRow::point, number); };
  EXPECT_THAT(shape.best, point(4));
  EXPECT_THAT(shape.ties, ElementsAre(point(3), point(1)));
  EXPECT_THAT(shape.front, ElementsAre(point(0), point(1), point(4)));
}

TEST_F(SweepTest, TheColumnsOfFormatOneStayAndItsTableServesAsPoints) {
  const std::string sample = source_path("tests/sim/samples/sweep-v1.csv");
  sweep("--points " + sample);
  EXPECT_THAT(column("status"), ElementsAre("ok", "invalid"));
  const std::vector<CsvRecord> stored = parse_csv(read_file(sample), ',');
  for (const std::string& name : stored.front().cells) EXPECT_EQ(column(name).size(), 2) << name;
}

}  // namespace
}  // namespace attnsim::test
