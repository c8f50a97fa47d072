#include "sim/validate/prediction.h"

#include <fmt/core.h>

#include "base/text/text.h"
#include "sim/run/simulation.h"

namespace attnsim {
namespace {

/// The predicted number, or else what went wrong in the simulated program.
std::string simulate(const TableKind& kind, const Row& row, const Arguments& arguments) {
  Inputs inputs;
  const Result result = Simulation(Scenario::from_arguments(arguments), inputs, {.timing_only = true}).run();
  if (!is_failure(result.status)) return fmt::format("{}", kind.predicted(row, result));
  return fmt::format("the run ends in a {}{}", name_of(result.status),
                     result.findings.empty() ? "" : ": " + result.findings.front().message);
}

void settle(Prediction& prediction, const JobOutcome& outcome) {
  if (outcome.status == kExitOk) prediction.predicted = parse_number(outcome.text);
  if (prediction.predicted) return;
  prediction.reason = outcome.text;
  prediction.status = outcome.status == kExitOk ? kExitProgramFault : outcome.status;
}

}  // namespace

std::vector<Prediction> predict(const Table& table, unsigned workers,
                                const std::function<void(std::size_t, std::size_t)>& progress) {
  std::vector<Prediction> predictions(table.measurements.size());
  std::vector<std::vector<Prediction*>> jobs;
  std::map<decltype(Row::cells), std::size_t> job_of;
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    Prediction& prediction = predictions[i];
    prediction.measurement = &table.measurements[i];
    if (prediction.measurement->is_baseline) {
      prediction.reason = "it times another program, for comparison";
      continue;
    }
    const JobOutcome outcome =
        attempted([&] { prediction.arguments = table.kind->arguments(prediction.measurement->row); });
    if (outcome.status != kExitOk) {
      settle(prediction, outcome);
      continue;
    }
    const auto [job, is_new] = job_of.try_emplace(prediction.measurement->row.cells, jobs.size());
    if (is_new) jobs.emplace_back();
    jobs[job->second].push_back(&prediction);
  }

  const auto work = [&](std::size_t job) {
    const Prediction& first = *jobs[job].front();
    return simulate(*table.kind, first.measurement->row, first.arguments);
  };
  run_jobs(jobs.size(), workers, work, [&](std::size_t job, const JobOutcome& outcome) {
    for (Prediction* prediction : jobs[job]) settle(*prediction, outcome);
    progress(job + 1, jobs.size());
    return true;
  });
  return predictions;
}

}  // namespace attnsim
