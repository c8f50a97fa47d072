#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/api/attnsim.h"

namespace attnsim {

/// Fills in an outcome's other fields from its `json`.
inline void read_fields(Outcome& outcome) {
  const nlohmann::json json = nlohmann::json::parse(outcome.json);
  outcome.status = json.at("status");
  outcome.cycles = json.at("cycles");
  outcome.time_us = json.at("time_us");
  outcome.bound = json.at("bound");
  if (const nlohmann::json& check = json.at("check"); check.is_object())
    outcome.rel_error = check.at("rel_error").is_null() ? HUGE_VAL : check.at("rel_error").get<double>();
  for (const nlohmann::json& finding : json.at("findings")) {
    outcome.findings.push_back({finding.at("kind"), finding.at("severity") == "error", finding.at("cycle"),
                                finding.at("core"), finding.at("processor"), finding.at("source"),
                                finding.at("message")});
  }
}

}  // namespace attnsim
