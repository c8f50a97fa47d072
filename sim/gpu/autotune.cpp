#include "sim/gpu/autotune.h"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "base/text/text.h"
#include "sim/jobs/workers.h"

namespace attnsim {

Tuning autotune(const Scenario& scenario, const std::vector<std::string>& candidates,
                const std::function<double(const Scenario&)>& time_us) {
  const auto with = [&](std::size_t index) {
    Scenario trial = scenario;
    for (const std::string& assignment : split(candidates[index], " ")) trial.set(assignment);
    return trial;
  };
  Tuning tuning = {with(0)};
  if (candidates.size() == 1) return tuning;
  tuning.text = "\nautotuned by simulation among:";
  double best = INFINITY;
  run_jobs(
      candidates.size(), 0, [&](std::size_t index) { return fmt::format("{}", time_us(with(index))); },
      [&](std::size_t index, const JobOutcome& outcome) {
        // Skipping a trial that crashed would let the host's state decide the winner.
        if (outcome.status == kExitInternal) throw std::runtime_error(candidates[index] + ": " + outcome.text);
        const double time = outcome.status == kExitOk ? parse_number(outcome.text).value_or(INFINITY) : INFINITY;
        const char* failure = outcome.status == kExitOk ? "does not finish" : "cannot launch";
        tuning.text += fmt::format("\n- {}: {}", candidates[index],
                                   std::isfinite(time) ? fmt::format("{:.2f} us", time) : failure);
        if (time < best) tuning.scenario = with(index);
        best = std::min(best, time);
        return true;
      });
  return tuning;
}

}  // namespace attnsim
