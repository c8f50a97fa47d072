// A small program around kernel bodies, so that a test states only the lines that it is about.
#pragma once

#include "tests/support/cli.h"

namespace attnsim::test {

/// Core 0,0 has a reader (ncrisc), a writer (brisc) and a compute kernel; cores 1,0 and 2,0 have one ncrisc each.
/// All three cores have the circular buffers 0, 1, 16 and 24, of two bf16 tiles, and the semaphores 0 and 1.
/// `src` is eight random tiles in DRAM and `dst` as many undefined ones. See rig.cpp for the helpers in scope.
struct Rig {
  std::string reader;
  std::string writer;
  std::string compute;
  std::string second;
  std::string third;
  std::vector<std::string> overrides;

  /// Writes the program, and returns the arguments of `attnsim run` for it.
  std::vector<std::string> write_to(const TempDir& folder) const;
  CliResult run(const std::vector<std::string>& more = {"--json"}) const;
  /// "reader.cpp:21" for each line with `// fault`.
  std::vector<std::string> marked_lines() const;
};

std::vector<std::string> fault_lines(const std::string& file, const std::string& text);

/// Bodies that move the eight tiles from `src` into buffer 0, and from a buffer to `dst`.
std::string feed_tiles();
std::string drain_tiles(int cb);
/// The override that makes `dst` an output that must equal `src`.
inline const std::string kExpectCopy = "program.buffers.dst.expect=src";

}  // namespace attnsim::test
