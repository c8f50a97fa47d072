// A CTA's shared memory: its bytes, and the accesses that later ones must be ordered after.
#pragma once

#include <map>
#include <optional>

#include "models/common/findings.h"
#include "models/gpu/ordering/knowledge.h"
#include "models/gpu/sm/copy_limits.h"
#include "models/gpu/tile/api/launch.h"

namespace attnsim::gpu {

enum class Touch : std::uint8_t { kLoad, kProduct, kStore, kCpAsync, kTma };
constexpr bool is_write(Touch touch) { return touch >= Touch::kStore; }

struct SharedAccess {
  Shared where;
  Touch touch = Touch::kLoad;
  Moment over;
  Origin origin;
};

/// Rectangles must be ones that it `holds`.
class SharedMemory {
 public:
  /// The bytes start as NaN in every format, as what another CTA left behind may be.
  SharedMemory(const Launch& launch, bool with_bytes);

  bool holds(Shared where) const;
  /// "'k[1]'"
  std::string name_of(Shared where) const;
  std::uint32_t pitch(Shared where) const { return launch_.arrays[where.array].row_bytes; }
  /// From the rectangle's first byte to the end of its stage.
  std::span<std::uint8_t> bytes(Shared where);
  std::int32_t& word(Shared where) { return words_[address_of(where)]; }
  std::uint64_t address_of(Shared where) const;
  /// Each array is taken to start on a multiple of 128 bytes.
  CopyTarget as_target(Shared where) const {
    return {address_of(where) - address_of({where.array}), where.rows, where.bytes, pitch(where)};
  }

  /// Returns an earlier access that conflicts with this one and that `known` does not cover.
  std::optional<SharedAccess> record(const SharedAccess& access, const Knowledge& known);
  const SharedAccess* last_write(Shared where) const;

 private:
  struct Stage {
    std::uint64_t address = 0;
    std::vector<SharedAccess> accesses;
  };
  std::size_t index_of(Shared where) const { return first_stages_[where.array] + where.stage; }

  const Launch& launch_;
  std::vector<std::size_t> first_stages_;
  std::vector<Stage> stages_;
  std::vector<std::uint8_t> bytes_;
  std::map<std::uint64_t, std::int32_t> words_;
};

}  // namespace attnsim::gpu
