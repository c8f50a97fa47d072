// What a host puts on the chip for one run: buffers, kernels with their arguments, and its own script.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/common/memory/memory.h"
#include "models/common/numbers/math/tile_math.h"
#include "models/tensix/riscv/image.h"
#include "models/tensix/spec.h"

namespace attnsim::tensix {

using Cores = std::vector<CoreCoord>;

/// The processors and engines of a core, in the order of their actor ids.
enum class Unit : std::uint8_t { kBrisc, kNcrisc, kTrisc0, kTrisc1, kTrisc2, kUnpack, kMath, kPack };
inline constexpr std::uint32_t kProcessorsPerCore = 5;

enum class Placement : std::uint8_t {
  kDramInterleaved,  ///< Page p is in bank p modulo the bank count.
  kDramBank,         ///< All in `bank`.
  kL1,               ///< A whole copy on each of `cores`.
  kL1Interleaved,    ///< Page p is on core p modulo the core count.
};

struct Buffer {
  std::string name;
  Placement placement = Placement::kDramInterleaved;
  std::uint32_t bank = 0;
  Cores cores;
  std::uint64_t pages = 0;
  std::uint32_t page_bytes = 0;
  std::shared_ptr<const Content> content;  ///< Its pages end to end; null leaves it undefined.
  bool read_only = false;                  ///< Spares the checkers from logging reads.
  bool fixed_address = false;
  std::uint32_t address = 0;
  std::optional<DataFormat> format;  ///< If given, transfers are compared with it and with the pages.

  bool in_dram() const { return placement == Placement::kDramInterleaved || placement == Placement::kDramBank; }
};

struct CircularBufferSpec {
  std::uint32_t index = 0;
  std::string name;
  Cores cores;
  std::uint32_t pages = 0;
  std::uint32_t page_bytes = 0;
  TileFormat format;
  std::optional<std::uint32_t> shares;  ///< The index of an earlier buffer whose memory this one uses.
  std::uint32_t address = 0;

  std::uint64_t bytes() const { return std::uint64_t{pages} * page_bytes; }
};

struct SemaphoreSpec {
  std::uint32_t id = 0;
  Cores cores;
  std::uint32_t initial = 0;
};

struct ComputeConfig {
  Fidelity fidelity = Fidelity::kHiFi4;
  bool fp32_dst = false;
  bool dst_full_sync = false;  ///< All of Dst at once, instead of halves.
};

struct KernelSpec {
  Unit first_unit = Unit::kBrisc;                    ///< kTrisc0 for a compute kernel.
  std::vector<std::shared_ptr<const Image>> images;  ///< One, or one for each TRISC.
  Cores cores;
  std::vector<std::vector<std::uint32_t>> arguments;  ///< For each of `cores`; may be shorter.
  std::vector<std::uint32_t> common_arguments;
  ComputeConfig compute;
};

struct HostStep {
  enum class Kind : std::uint8_t {
    kWrite,        ///< `words` to `address` of `core`.
    kCopy,         ///< The word at the address `value` to `address`.
    kWaitEqual,    ///< Until that word is `value`.
    kWaitAtLeast,  ///< Until that word reaches `value`.
    kDelay,        ///< For `value` cycles.
    kWaitExit,     ///< Until the kernels of `core` have returned.
    kRelaunch,     ///< As kWaitExit, then starts them again. Circular buffers are reset; the rest of L1 is kept.
  };
  Kind kind = Kind::kWrite;
  CoreCoord core;
  std::uint32_t address = 0;
  std::uint32_t value = 0;
  std::vector<std::uint32_t> words;
  std::optional<std::uint32_t> unless_set;  ///< A wait also ends if this word is not zero.
};

struct Program {
  std::string name;  ///< Empty unless the program is a stage.
  std::vector<Buffer> buffers;
  std::vector<CircularBufferSpec> circular_buffers;
  std::vector<SemaphoreSpec> semaphores;
  std::vector<KernelSpec> kernels;
  std::vector<HostStep> setup;  ///< Writes made before the kernels start.
  std::vector<HostStep> script;
  /// The kernels' own source files, by the paths in their debug information. Findings point into these alone.
  std::map<std::string, std::string> sources;
  std::uint64_t dram_start = 0;  ///< The part of each bank below this belongs to other stages.
  /// So many bytes at the top of every L1 last into the next stage. Only buffers with fixed addresses lie there.
  std::uint32_t l1_kept_bytes = 0;
  /// Stages run one after another, and then this program gives only its `sources`. A stage may touch only the buffers
  /// that it lists. The rest of its L1 starts fresh. DRAM is filled once, before the first stage.
  std::vector<Program> stages;

  std::span<const Program> launches() const { return stages.empty() ? std::span(this, 1) : std::span(stages); }
};

}  // namespace attnsim::tensix
