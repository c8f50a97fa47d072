// A kernel's strides, translated to the host's own instructions. They leave a hart as Hart::step would.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/tensix/riscv/stride.h"
#include "models/tensix/riscv/workspace.h"

namespace attnsim::tensix {

class HostCode {
 public:
  /// Sprints from one instruction. `horizon` is the index that it would reach if it spent its budget with no jump.
  using Entry = SprintEnd (*)(Registers& registers, std::uint8_t* ram, std::int32_t horizon, std::uint32_t stalled,
                              std::uint32_t* calls);

  /// Null if the host is not x86-64, the build lacks Xbyak, or the system forbids generated code.
  static std::unique_ptr<HostCode> of(std::span<const Stride> strides, std::span<const Stride::Kind> kinds);
  virtual ~HostCode() = default;

  /// One for each stride. `registers` must be those of a Workspace.
  const Entry* entries() const { return entries_.data(); }

 protected:
  std::vector<Entry> entries_;
};

}  // namespace attnsim::tensix
