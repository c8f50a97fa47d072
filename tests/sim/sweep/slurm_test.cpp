// Sweeps on a stand-in for Slurm's three commands. tests/slurm has the same on a real one.
#include <gmock/gmock.h>

#include <csignal>

#include "base/files/files.h"
#include "base/text/text.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

/// The queue is the file `queued`, with the job's name. While `hold` exists the job stays there, in a hidden partition.
class SlurmTest : public testing::Test {
 protected:
  SlurmTest() {
    write_tool("sbatch", R"(for word; do
        case $word in --job-name=*) name=${word#*=};; --array=*) array=${word#*=};; esac
      done
      echo "$array" >>submitted; echo "$array" >array; echo "$name" >queued; echo 7)");
    write_tool("squeue", R"(echo >>asked
      if [ -e queued ] && [ ! -e hold ]; then
        for range in $(tr , ' ' <array); do
          for task in $(seq "${range%-*}" "${range#*-}"); do SLURM_ARRAY_TASK_ID=$task sh t.csv.slurm/task.sh; done
        done 2>tasks.log
        rm queued
      fi
      case "$*" in *--all*) ;; *) exit 0;; esac
      [ -n "$SQUEUE_STATES" ] || [ ! -e queued ] || cat queued)");
    write_tool("scancel", R"(sleep 0.2; [ -n "$SCANCEL_STATE" ] || rm queued)");
  }

  void write_tool(const std::string& name, const std::string& script) const {
    std::filesystem::permissions(folder_.write("bin/" + name, "#!/bin/sh\n" + script + "\n"),
                                 std::filesystem::perms::owner_all);
  }

  RunningCli start(const std::string& words) const {
    return RunningCli(
        split("sweep kv_len=32 heads=1 kv_heads=1 --vary seed=1..4 --out t.csv --slurm --task-points 2 " + words, " "),
        "cd " + folder_.path() + "; export PATH=$PWD/bin:$PATH SQUEUE_STATES=RUNNING SCANCEL_STATE=RUNNING");
  }

  std::string text(const std::string& name) const { return has(name) ? read_file(folder_.path(name)) : ""; }
  bool has(const std::string& name) const { return std::filesystem::exists(folder_.path(name)); }

  /// Leaves an array queued whose submitter has been killed.
  void abandon_an_array() const {
    folder_.write("hold", "");
    const RunningCli first = start("");
    wait_until([&] { return has("t.csv.slurm/job"); });
    first.finish(SIGKILL);
  }

  /// Lets the queued array run once the resumed sweep has asked about it twice.
  CliResult resume_and_release(const std::string& words) const {
    folder_.write("asked", "");
    const RunningCli resumed = start("--resume " + words);
    wait_until([&] { return text("asked").size() >= 2; });
    EXPECT_EQ(text("submitted"), "0-1\n");
    std::filesystem::remove(folder_.path("hold"));
    return resumed.finish();
  }

  TempDir folder_;
};

TEST_F(SlurmTest, ResumingWaitsForAQueuedArrayAndSubmitsNoOther) {
  abandon_an_array();
  EXPECT_THAT(resume_and_release("").out, HasSubstr(": 4 ok"));
  EXPECT_EQ(text("submitted"), "0-1\n");
  EXPECT_FALSE(has("t.csv.slurm"));
}

TEST_F(SlurmTest, AnArrayWithAnotherFingerprintEndsBeforeTheNextAndItsRowsAreSetAside) {
  abandon_an_array();
  const CliResult run = resume_and_release("batch=2");
  EXPECT_THAT(run.err, HasSubstr("(4 rows)"));
  EXPECT_THAT(run.out, HasSubstr(": 4 ok"));
  EXPECT_EQ(text("submitted"), "0-1\n0-1\n");
}

TEST_F(SlurmTest, OnlyTheTaskOfACrashedPointIsSubmittedAgain) {
  start("").finish();
  const std::string whole = text("t.csv");
  std::string damaged = whole;
  folder_.write("t.csv", damaged.replace(damaged.find("\n1,ok,"), 6, "\n1,crashed,"));
  EXPECT_THAT(start("--resume").finish().err, HasSubstr("submitted 1 point in 1 task"));
  EXPECT_EQ(text("t.csv"), whole);
}

TEST_F(SlurmTest, ResumingIsRefusedWhileTheSubmitterLives) {
  start("").finish();
  folder_.write("hold", "");
  const RunningCli running = start("--overwrite");
  wait_until([&] { return has("t.csv.slurm/job"); });
  EXPECT_THAT(start("--resume").finish().err, HasSubstr("another sweep is writing it"));
  running.finish(SIGKILL);
}

TEST_F(SlurmTest, AnInterruptCancelsTheArray) {
  folder_.write("hold", "");
  const RunningCli running = start("");
  wait_until([&] { return has("t.csv.slurm/job"); });
  running.finish(SIGINT);
  EXPECT_FALSE(has("queued"));
}

TEST_F(SlurmTest, AUsersFolderIsNotTakenForTheTasks) {
  folder_.write("t.csv.slurm/notes", "kept");
  EXPECT_THAT(start("").finish().err, HasSubstr("not a sweep's folder"));
  EXPECT_EQ(text("t.csv.slurm/notes"), "kept");
}

}  // namespace
}  // namespace attnsim::test
