// Cross-compiles users' Tensix kernels.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "kernels/tensix/toolchain/builtin.h"
#include "models/tensix/program/program.h"

namespace attnsim {

/// One source for one processor; a compute kernel takes three requests.
struct BuildRequest {
  std::filesystem::path source;  ///< C99 if it ends in ".c", and C++17 otherwise.
  tensix::Unit unit = tensix::Unit::kBrisc;
  std::uint32_t noc = 0;
  std::string architecture;
  std::uint32_t dram_banks = 0;
  std::uint32_t l1_banks = 0;
  std::uint32_t packet_bytes = 0;
  std::uint32_t dram_alignment = 0;
  std::vector<std::uint32_t> compile_args;
  std::map<std::string, std::uint32_t> named_args;
  std::map<std::string, std::string> defines;
  std::vector<std::filesystem::path> include_dirs;
  std::map<std::uint32_t, TileFormat> formats;  ///< By circular buffer.
  tensix::ComputeConfig compute;
  bool math_approx = false;
  /// Maps a folder's absolute path to its name in the binary's debug information. The longest path that matches counts.
  std::map<std::string, std::string> folder_names;
};

/// A digest of the request alone, which touches no file. Traces store binaries under it, so it must stay as it is.
std::string build_key(const BuildRequest& request);

/// A binary for each request, from the cache or compiled in parallel. Throws NotModelled, listing every name of
/// tt-metal that the sources use and attnsim lacks, or else InputError with the compiler's text.
std::vector<Binary> build_kernels(const std::vector<BuildRequest>& requests);

/// The names and include paths on offer, by group.
std::string api_listing();

}  // namespace attnsim
