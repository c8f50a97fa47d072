// The commands of the attnsim program. Each prints its result on standard output, and throws for bad input.
#pragma once

#include <string>
#include <vector>

#include "sim/workers.h"

namespace attnsim {

struct RunCommand {
  std::vector<std::string> arguments;
  bool timing_only = false;
  bool json = false;
  std::string trace;
  std::string output;
  unsigned schedules = 0;

  ExitStatus operator()() const;
};

struct ReplayCommand {
  std::string trace;
  std::vector<std::string> overrides;
  std::string until;
  std::string core;
  std::vector<std::string> dumps;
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
  std::string part;  ///< "fit", "held-out", or empty for all rows.
  unsigned jobs = 0;
  bool json = false;

  ExitStatus operator()() const;
};

struct ListCommand {
  std::string topic;
  std::string subject;

  ExitStatus operator()() const;
};

/// Throws InputError if standard output cannot take it.
void print_result(const std::string& text);
void print_aside(const std::string& line);

}  // namespace attnsim
