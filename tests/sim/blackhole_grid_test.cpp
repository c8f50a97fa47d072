#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

TEST(BlackholeGrid, BothCardsOfferElevenColumnsOfTenCores) {
  for (const std::string chip : {"blackhole", "blackhole_p100"}) {
    const std::string keys = "--timing-only kernel=dram_transfers transactions=1 chip=" + chip;
    EXPECT_EQ(run_keys(keys + " grid=11x10")["zones"].size(), 110);
    expect_refused_keys(keys + " grid=12x10", 2, "grid");
  }
}

TEST(BlackholeGrid, TheGridOfEarlierFirmwareIsOneField) {
  const std::string keys = "--timing-only kernel=dram_transfers transactions=1 chip.tensix_columns=1-7,10-15";
  EXPECT_EQ(run_keys(keys + " grid=13x10")["zones"].size(), 130);
}

}  // namespace
}  // namespace attnsim::test
