// For the tests of built-in kernels: runs given as one string of keys, and seeded draws of those keys.
#pragma once

#include <gmock/gmock.h>

#include "base/text/text.h"
#include "models/common/numbers/random.h"
#include "tests/support/cli.h"

namespace attnsim::test {

inline CliResult attempt_keys(const std::string& keys) { return run_cli(split("run --json " + keys, " ")); }
inline nlohmann::json run_keys(const std::string& keys) { return attempt_keys(keys).json(); }

inline void expect_clean_run(const std::string& keys) {
  const nlohmann::json result = run_keys(keys);
  EXPECT_EQ(result["status"], "ok") << keys << "\n" << result["check"];
  EXPECT_TRUE(result["check"].is_object()) << keys << " made no check of its values";
  EXPECT_TRUE(result["findings"].empty()) << keys << "\n" << result["findings"];
}

inline void expect_refused_keys(const std::string& keys, int status, const std::string& reason) {
  const CliResult result = attempt_keys(keys);
  EXPECT_EQ(result.status, status) << keys;
  EXPECT_THAT(result.err, ::testing::HasSubstr(reason));
}

/// Make several draws in a braced list, whose order is fixed.
class SeededKeys : public ::testing::TestWithParam<int> {
 protected:
  std::uint64_t up_to(std::uint64_t most) { return 1 + random_.below(most); }
  std::string one_of(const std::string& options) {
    const std::vector<std::string> all = split(options, " ");
    return all[random_.below(all.size())];
  }

 private:
  Random random_{static_cast<std::uint64_t>(GetParam())};
};

}  // namespace attnsim::test
