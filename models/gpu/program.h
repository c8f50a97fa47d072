// What a GPU is given to run.
#pragma once

#include <map>
#include <memory>

#include "models/common/memory/memory.h"
#include "models/gpu/spec.h"
#include "models/gpu/tile/api/launch.h"

namespace attnsim::gpu {

struct Buffer {
  std::string name;
  std::uint64_t bytes = 0;
  std::shared_ptr<const Content> content;  ///< If null, unwritten bytes read as NaN.
  std::uint32_t table_columns = 0;         ///< For look_up: the int32 entries in a row.
  bool written_once = false;               ///< A second store to the same bytes is a finding.
};

struct Program {
  std::vector<Buffer> buffers;
  std::vector<Launch> launches;
  std::map<std::string, std::string_view> sources;  ///< For findings to quote: by path, or else file name.
  /// L2 starts as so many calls of this program would leave it, each on buffers of its own. A call is taken to read the
  /// buffers with content, and to write the rest.
  std::uint32_t earlier_calls = 0;
  /// Whether races are looked for in buffers with content too, which takes a list of their reads. The built-in kernels
  /// only read those, except that several of FA3's tiles append the same bytes to the cache on purpose.
  bool checks_races_in_inputs = false;

  Global add(Buffer buffer) {
    buffers.push_back(std::move(buffer));
    return {static_cast<std::uint32_t>(buffers.size() - 1), 0};
  }
};

/// The resources of an SM that one CTA takes.
struct Footprint {
  std::uint64_t shared_bytes = 0;  ///< Without what the driver reserves.
  std::uint32_t threads = 0;
  std::uint32_t registers = 0;
  std::uint32_t ctas_per_sm = 0;
  std::string_view limited_by;
};

Footprint footprint_of(const Launch& launch, const ChipSpec& chip);
/// A map of shared memory for messages: each array's stages, with their addresses.
std::string shared_map_text(const Launch& launch);
/// Throws InputError for a program that the chip cannot hold or launch.
void check_fits(const Program& program, const ChipSpec& chip);

}  // namespace attnsim::gpu
