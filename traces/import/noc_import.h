// Reads the NoC event traces that tt-metal's profiler captures on silicon.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/events/event.h"
#include "traces/file/trace_error.h"

namespace attnsim::trace {

enum class NocCallKind : std::uint8_t {
  kRead,
  kWrite,
  kMulticast,
  kAtomicIncrement,
  kInlineWrite,
  kReadBarrier,
  kWriteBarrier,
  kWriteFlush,
  kAtomicBarrier,
  kFullBarrier,
  kSemaphoreWait,  ///< The recording says neither which semaphore nor for what value.
  kSemaphoreSet,   ///< Local: it sends nothing.
};

/// In NoC 0 coordinates, whichever NoC carries the call.
struct NocNode {
  int x = -1;
  int y = -1;

  bool operator==(const NocNode&) const = default;
};

struct NocCall {
  NocCallKind kind = NocCallKind::kRead;
  int noc = 0;
  int vc = -1;            ///< -1 if not recorded.
  NocNode target;         ///< The node read from or written to; the start corner of a multicast.
  NocNode multicast_end;  ///< The end corner. Corners are as recorded, so on NoC 1 this is usually the lower one.
  std::uint32_t bytes = 0;
  Cycle cycle = 0;
  std::optional<Cycle> end;         ///< When a barrier returned; only read and write barriers record it.
  bool one_transaction_id = false;  ///< A barrier that covers one transaction id, which is not recorded.

  bool operator==(const NocCall&) const = default;
};

/// The calls of one processor, in order.
struct NocStream {
  NocNode core;
  std::string processor;  ///< "brisc", "ncrisc"
  std::vector<NocCall> calls;
};

/// All cycles count from the earliest kernel start.
struct NocTrace {
  std::vector<NocStream> streams;    ///< By x, y and processor. One whose kernel made no call is here too.
  Cycle span = 0;                    ///< To the latest call or barrier end.
  std::size_t profiler_flushes = 0;  ///< Each put traffic on the NoC that the recording leaves out.
};

/// The recording is well formed, but has event types that attnsim does not know. The message names them.
class UnknownNocEvent : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Stateful calls come back as plain ones. Throws UnknownNocEvent, or TraceError for anything malformed.
NocTrace parse_noc_trace(std::string_view content);
NocTrace load_noc_trace(const std::filesystem::path& path);

}  // namespace attnsim::trace
