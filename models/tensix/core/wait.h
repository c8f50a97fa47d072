// What a blocked processor waits for.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "models/tensix/program/program.h"

namespace attnsim::tensix {

class CircularBuffer;

/// How a processor spends its time.
enum class Activity : std::uint8_t { kBusy, kBufferWait, kNocWait, kSignalWait, kEngineWait };
using TimeSplit = std::array<Cycle, 5>;

struct Wait {
  trace::WaitKind kind = trace::WaitKind::kResource;
  Activity activity = Activity::kNocWait;
  trace::ObjectId object = trace::kNone;
  std::int64_t wanted = 0;
  std::function<std::int64_t()> present;  ///< Reads how much there is of what is wanted. May be empty.

  // Whichever is set tells who could end the wait.
  const CircularBuffer* buffer = nullptr;
  bool is_for_words = false;  ///< See Processor::awaited_words.
  std::optional<Unit> unit;
};

}  // namespace attnsim::tensix
