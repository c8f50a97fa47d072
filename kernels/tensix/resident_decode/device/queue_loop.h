// The descriptor loop that the reader, the unpack thread and the writer share.
#pragma once

#include "resident_attention_protocol.h"

/// Serves descriptors until a stop, a refusal or an abandoned wait. `attend(parameters, shape)` does this processor's
/// part of an attention descriptor; `retire()` follows every descriptor that was served, with the cursor advanced.
template <typename Attend, typename Retire>
void serve_queue(ftq_context& context, Attend attend, Retire retire) {
  ftq_context_init(&context);
  if (!ftq_check_control(&context)) return;
  context.cursor = context.control[kFieldCompletedCount];
  uint32_t opcode = kOpNop;
  while (opcode != kOpStop && ftq_wait_for_work(&context, kFieldHead)) {
    volatile uint32_t* descriptor = ftq_descriptor(&context);
    opcode = descriptor[kDescOpcode];
    ftq_status_set(&context, kStateExec);
    ftq_status_opcode(&context, opcode);
    if (opcode == kOpAttention) {
      const fta_shape shape = fta_decode(ftq_parameters(descriptor));
      if (fta_can_be_served(&shape)) {
        attend(ftq_parameters(descriptor), shape);
      } else {
        context.error = kErrBadParameters;
      }
    } else if (opcode != kOpNop && opcode != kOpStop) {
      context.error = kErrBadOpcode;
    }
    if (context.error != kErrNone) break;
    ++context.cursor;
    retire();
  }
  ftq_status_set(&context, kStateExit);
}
