#pragma once

#include <deque>
#include <limits>
#include <optional>

#include "models/tensix/dram/dram_channel.h"
#include "models/tensix/program/layout.h"

namespace attnsim::tensix {

class Exchange;

/// The core or DRAM bank that answers at a node, and its queue of requests. Requests that do not fit stay in the
/// network and block it. Reads take room in the queue, and so do writes to a bank with external timing.
struct Responder {
  Node node;
  std::optional<MemoryId> memory;
  DramChannel* dram = nullptr;  ///< Null at a core.
  std::uint32_t most_requests = 0;
  std::uint32_t requests = 0;
  Bytes most_bytes = std::numeric_limits<std::uint64_t>::max();
  Bytes bytes = 0;
  Cycle next_start = 0;  ///< When a core can begin to serve the next request.
  std::deque<Exchange*> blocked;

  bool is_external() const { return dram != nullptr && dram->is_external(); }
  bool has_room() const { return requests < most_requests && bytes <= most_bytes; }
};

}  // namespace attnsim::tensix
