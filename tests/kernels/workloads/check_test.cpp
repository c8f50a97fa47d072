// Whatever its share of the whole, a wrong part fails the check.
#include "kernels/workloads/check/check.h"

#include <gmock/gmock.h>

namespace attnsim {
namespace {

using testing::HasSubstr;

std::vector<float> runs_of(const std::vector<float>& values, std::size_t length) {
  std::vector<float> all;
  for (const float value : values) all.insert(all.end(), length, value);
  return all;
}

Check check_of_runs(const std::vector<float>& output, const std::vector<float>& reference) {
  ErrorTally tally(0.01);
  tally.add_in_runs(runs_of(output, 128), runs_of(reference, 128));
  tally.end_group([](std::uint64_t first, std::uint64_t count) { return "run " + std::to_string(first / count); });
  return tally.result();
}

TEST(CheckTest, ALargeValuesSmallErrorDoesNotHideAWrongPart) {
  std::vector<float> reference(400, 1);
  reference[0] = 100;
  std::vector<float> output = reference;
  output[0] = 100.5;
  EXPECT_TRUE(check_of_runs(output, reference).passed);
  output[7] = 0.55;
  const Check check = check_of_runs(output, reference);
  EXPECT_LT(check.rel_error, check.tolerance);
  EXPECT_THAT(check.detail, HasSubstr("run 7"));
}

TEST(CheckTest, APartNearZeroIsJudgedAgainstTheTypicalValue) {
  EXPECT_TRUE(check_of_runs({1, 1, 0.002}, {1, 1, 0.001}).passed);
}

TEST(CheckTest, AGroupOfZerosIsJudgedAgainstTheWholeOutput) {
  const auto passes = [](float residue) {
    ErrorTally tally(0.01);
    const auto name = [](std::uint64_t /*first*/, std::uint64_t /*count*/) { return ""; };
    tally.add(runs_of({1}, 100'000), runs_of({1}, 100'000));
    tally.end_group(name);
    tally.add(runs_of({residue}, 64), runs_of({0}, 64));
    tally.end_group(name);
    return tally.result().passed;
  };
  EXPECT_TRUE(passes(1e-6));
  EXPECT_FALSE(passes(0.1));
}

}  // namespace
}  // namespace attnsim
