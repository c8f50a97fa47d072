// Hands each trap of one processor to the group of calls that serves it. abi.h numbers the traps.
#pragma once

#include "models/tensix/compute/calls/compute_calls.h"
#include "models/tensix/core/calls/buffer_calls.h"
#include "models/tensix/core/calls/debug_calls.h"
#include "models/tensix/core/calls/noc_calls.h"
#include "models/tensix/core/calls/word_calls.h"

namespace attnsim::tensix {

class Calls {
  Processor& processor_;

 public:
  explicit Calls(Processor& processor)
      : processor_(processor),
        compute(processor, buffers),
        buffers(processor),
        noc(processor),
        words(processor),
        debug(processor) {}

  /// Serves the trap at which the hart has stopped. Returns whether the processor runs on.
  bool serve_trap();

  ComputeCalls compute;
  BufferCalls buffers;
  NocCalls noc;
  WordCalls words;
  DebugCalls debug;

 private:
  bool serve_in_step(std::uint32_t service);
  void begin_call();
  void add_jitter() const;
};

}  // namespace attnsim::tensix
