// attnsim's public C++ interface, installed as <attnsim/attnsim.h>: a scenario in, a result out.
// Only this header and <attnsim/systemc.h> are promised to stay as they are.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// find_package(attnsim) defines it as the installed program's path.
#ifndef ATTNSIM_PROGRAM
#define ATTNSIM_PROGRAM "attnsim"
#endif

namespace attnsim {
inline namespace v1 {

struct Request {
  std::string scenario;                     ///< A scenario file, or empty.
  std::map<std::string, std::string> keys;  ///< As `key=value` on the command line.
  bool timing_only = false;
  std::string trace;  ///< Files to write, or empty.
  std::string report;
  std::string output;
  std::string program = ATTNSIM_PROGRAM;  ///< Without a slash it is sought on the PATH.
};

struct Finding {
  std::string kind;
  bool is_error = true;  ///< Or else a note.
  std::uint64_t cycle = 0;
  std::string core;
  std::string processor;
  std::string source;
  std::string message;
};

struct Outcome {
  std::string status;  ///< ok, mismatch, fault or deadlock.
  std::uint64_t cycles = 0;
  double time_us = 0;
  std::string bound;
  std::optional<double> rel_error;  ///< From the reference, if the output was compared with one.
  std::vector<Finding> findings;
  std::string json;      ///< All that `attnsim run --json` prints.
  std::string messages;  ///< Warnings, and what the kernels print.
};

/// Thrown when a run cannot be made. A fault of the simulated program is reported in the Outcome.
class Error : public std::runtime_error {
 public:
  enum class Kind { kBadInput, kNotModelled, kInternal };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// Each simulation has a process of its own, so this may be called any number of times, from any threads.
/// Throws Error.
Outcome simulate(const Request& request);

}  // namespace v1
}  // namespace attnsim
