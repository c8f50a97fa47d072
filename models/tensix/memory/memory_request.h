#pragma once

#include "models/common/findings.h"
#include "models/common/memory/memory.h"
#include "models/common/ordering/publications.h"
#include "models/tensix/program/layout.h"

namespace attnsim::tensix {

/// What a NoC packet does at one end of its way.
struct MemoryRequest {
  enum class Kind : std::uint8_t { kRead, kWrite, kAtomicAdd };
  Kind kind = Kind::kRead;
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;
  Payload* payload = nullptr;
  std::uint32_t increment = 0;
  /// What a poll of the written bytes will learn. A short read fills it in, so that polling works over the NoC too.
  Publications::Ref publication;
  Origin origin;
};

}  // namespace attnsim::tensix
