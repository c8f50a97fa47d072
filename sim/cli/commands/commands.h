// The commands of the attnsim program. Each prints its result on standard output, and throws for bad input.
#pragma once

#include <string>
#include <vector>

#include "sim/jobs/outcome.h"

namespace attnsim {

struct RunCommand {
  std::vector<std::string> arguments;
  bool timing_only = false;
  bool json = false;
  std::string trace;
  std::string output;
  std::string report;
  unsigned schedules = 0;

  ExitStatus operator()() const;
};

struct SweepCommand {
  std::vector<std::string> arguments;
  std::vector<std::string> varied;
  std::string points;
  std::vector<std::string> allowed_kernels;
  std::string out;
  std::string report;
  unsigned jobs = 0;
  unsigned timeout = 0;
  bool timing_only = false;
  bool no_rerun = false;
  bool resume = false;
  bool overwrite = false;
  bool json = false;
  bool slurm = false;
  std::vector<std::string> sbatch;
  std::size_t task_points = 100;
  std::string slurm_task;

  ExitStatus operator()() const;
};

struct DiffCommand {
  std::string a;
  std::string b;
  bool json = false;

  ExitStatus operator()() const;
};

struct ReplayCommand {
  std::string trace;
  std::vector<std::string> overrides;
  std::string until;
  std::string core;
  std::vector<std::string> dumps;
  std::string report;
  bool json = false;

  ExitStatus operator()() const;
};

struct ExportCommand {
  std::string trace;
  std::string perfetto;
  std::string vcd;
  std::string jsonl;
  std::string sources;

  ExitStatus operator()() const;
};

struct ValidateCommand {
  std::vector<std::string> tables;
  std::vector<std::string> allowed_kernels;
  std::string part;  ///< "fit", "held-out", or empty for all rows.
  unsigned jobs = 0;
  std::string report;
  bool json = false;

  ExitStatus operator()() const;
};

struct ListCommand {
  std::string topic;
  std::string subject;
  bool markdown = false;

  ExitStatus operator()() const;
};

struct InitCommand {
  std::string what = "scenario";
  std::vector<std::string> arguments;  ///< At most one path, and key=value.

  ExitStatus operator()() const;
};

/// Throws InputError if standard output cannot take it.
void print_result(const std::string& text);
/// These write a line to standard error.
void print_aside(const std::string& line);
void print_warning(const std::string& text);

}  // namespace attnsim
