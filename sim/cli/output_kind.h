// An output may replace only a file of its own kind, so that a slip on the command line costs nobody a file.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace attnsim {

enum class OutputKind : std::uint8_t { kTrace, kReport, kArray, kSweepTable, kPerfetto, kVcd, kJsonLines };

/// Throws InputError if `path` cannot be written, or holds something that is not of `kind`, as judged by its first
/// bytes. An empty path or file, a device, a pipe and a log that the shell has opened with `>>` all pass.
void check_may_replace(const std::string& path, OutputKind kind);

/// As `check_may_replace`, but without trying to write. It is for a file that is written in place.
void check_holds_only(const std::string& path, OutputKind kind);

/// Throws InputError if two outputs are the same file, or if one is an input. Empty paths are passed over.
void check_outputs(const std::vector<std::string>& outputs, const std::set<std::string>& inputs);

}  // namespace attnsim
