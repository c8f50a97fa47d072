// A sweep as a Slurm job array. Each task runs a stretch of the points into a journal under FILE.slurm, and the
// submitting process merges those into the table.
#pragma once

#include "sim/sweep/runner.h"
#include "sim/sweep/table_file.h"

namespace attnsim {

struct SlurmOptions {
  std::vector<std::string> sbatch;  ///< Passed on as they are.
  std::size_t task_points = 100;    ///< Raised if the array would otherwise be too long.
};

/// Throws InputError if there is nothing to submit to.
void check_slurm_is_installed();

/// Submits the tasks whose points lack rows, and waits. Throws InputError if they end and some still do.
void run_on_slurm(const PointRunner& runner, TableFile& table, const SlurmOptions& options);

/// What a task of the array does. `task` is the word that run_on_slurm gave it.
void run_slurm_task(const PointRunner& runner, const std::string& table_path, const std::string& task);

}  // namespace attnsim
