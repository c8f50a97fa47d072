// For tests that build a SystemC simulation of their own, of which a process can have only one.
#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "sim/api/systemc.h"
#include "sim/jobs/workers.h"

namespace attnsim::test {

/// Runs `simulate` in a forked process, and returns what it returns.
inline nlohmann::json in_own_process(const std::function<nlohmann::json()>& simulate) {
  const JobOutcome outcome = run_job([&] { return simulate().dump(); });
  EXPECT_EQ(outcome.status, kExitOk) << outcome.text;
  return outcome.status == kExitOk ? nlohmann::json::parse(outcome.text) : nlohmann::json::object();
}

/// The message of the Error that `action` throws; empty if it throws none.
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace attnsim::test
