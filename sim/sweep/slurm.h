// A sweep as a Slurm job array. Each task runs a stretch of the points into a journal under FILE.slurm, and the
// submitting process merges those into the table.
#pragma once

#include "sim/sweep/runner.h"
#include "sim/sweep/table/table_file.h"

namespace attnsim {

struct SlurmOptions {
  std::vector<std::string> sbatch;  ///< Options that go to sbatch unchanged.
  std::size_t task_points = 100;    ///< Raised if the array would otherwise be too long.
};

/// Throws InputError if sbatch is not on the PATH.
void check_slurm_is_installed();

/// Submits the tasks whose points lack rows, and waits. Throws InputError if they end and some still do.
void run_on_slurm(const PointRunner& runner, TableFile& table, const SlurmOptions& options);

/// Runs one task of the array. `task` is the value of --slurm-task, which run_on_slurm has put in its script.
void run_slurm_task(const PointRunner& runner, const std::string& table_path, const std::string& task);

}  // namespace attnsim
