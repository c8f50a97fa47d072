// A CTA's shared memory: named arrays of rows, each in one or more stages.
#pragma once

#include <map>

#include "models/gpu/sm/copy_limits.h"
#include "models/gpu/tile/api/launch.h"

namespace attnsim::gpu {

/// `holds` must be true of every rectangle that the other methods are given.
class SharedMemory {
 public:
  /// The bytes start as NaN in every format, since on the card they are whatever an earlier CTA left.
  SharedMemory(const Launch& launch, bool with_bytes);

  bool holds(Shared where) const;
  /// For messages, such as "'k[1]'".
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
  /// The stages of all the arrays are numbered in one sequence.
  std::size_t stage_of(Shared where) const { return first_stages_[where.array] + where.stage; }
  std::size_t stages() const { return addresses_.size(); }

 private:
  const Launch& launch_;
  std::vector<std::size_t> first_stages_;
  std::vector<std::uint64_t> addresses_;  ///< Of each stage.
  std::vector<std::uint8_t> bytes_;
  std::map<std::uint64_t, std::int32_t> words_;
};

}  // namespace attnsim::gpu
