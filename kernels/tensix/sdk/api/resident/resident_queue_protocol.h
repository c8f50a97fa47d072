/* A resident kernel's side of the descriptor queue, in C99.
 *
 * Every wait can be abandoned through the stop word. A processor that abandons one is draining: it finishes the
 * descriptor's pushes and pops, so that no other is left waiting, but issues no transfer and retires nothing. */
#pragma once

#include "ft_tensix_dataflow.h"
#include "resident_layout.h"

#define FTQ_L1_PTR

typedef struct ftq_context {
  volatile uint32_t* control;
  volatile uint32_t* ring;
  uint32_t ring_slots;  /* a power of two */
  uint32_t idle_cycles; /* the bound on a wait; 0 for none */
  uint32_t cursor;      /* descriptors that this processor is done with */
  uint32_t error;
  bool aborting;
} ftq_context;

#ifdef TRISC_UNPACK
enum { kFtqStatus = kFieldStatus + 4 };
#else
enum { kFtqStatus = kFieldStatus + 2 * kFtNoc };
#endif

ATTNSIM_INLINE void ftq_context_init(ftq_context* context) {
  context->control = (volatile uint32_t*)(uintptr_t)ft_tensix_runtime_arg(kArgControl);
  context->ring = (volatile uint32_t*)(uintptr_t)ft_tensix_runtime_arg(kArgRing);
  context->ring_slots = ft_tensix_runtime_arg(kArgRingSlots);
  context->idle_cycles = ft_tensix_runtime_arg(kArgIdleCycles);
  context->cursor = 0;
  context->error = kErrNone;
  context->aborting = false;
}

ATTNSIM_INLINE void ftq_status_set(ftq_context* context, uint32_t state) { context->control[kFtqStatus] = state; }
ATTNSIM_INLINE void ftq_status_opcode(ftq_context* context, uint32_t opcode) {
  context->control[kFtqStatus + 1] = opcode;
}

ATTNSIM_INLINE bool ftq_check_control(ftq_context* context) {
  if (context->control[kFieldMagic] != kQueueMagic) context->error = kErrBadControl;
  return context->error == kErrNone;
}

ATTNSIM_INLINE volatile uint32_t* ftq_descriptor(const ftq_context* context) {
  return context->ring + (context->cursor & (context->ring_slots - 1)) * kDescriptorWords;
}
ATTNSIM_INLINE volatile uint32_t* ftq_parameters(volatile uint32_t* descriptor) { return descriptor + kDescParameters; }

ATTNSIM_INLINE uint32_t ftq_field_address(const ftq_context* context, uint32_t field) {
  return (uint32_t)(uintptr_t)(context->control + field);
}

/* Returns `ready`. If that is false the wait was abandoned, and the processor starts to drain. */
ATTNSIM_INLINE bool ftq_note_wait(ftq_context* context, uint32_t ready) {
  if (ready != 0) return true;
  context->aborting = true;
  if (context->error == kErrNone) context->error = context->control[kFieldStop] != 0 ? kErrStopped : kErrIdleTimeout;
  return false;
}

/* Waits until the counter in `field` reaches `count`. False if the wait was abandoned. */
ATTNSIM_INLINE bool ftq_wait_for_count(ftq_context* context, uint32_t field, uint32_t count) {
  return ftq_note_wait(context, ATTNSIM_ASK4(ATTNSIM_WAIT_AT_LEAST, ftq_field_address(context, field), count,
                                             ftq_field_address(context, kFieldStop), context->idle_cycles));
}

/* Waits until the counter in `field` has passed this processor's cursor. */
ATTNSIM_INLINE bool ftq_wait_for_work(ftq_context* context, uint32_t field) {
  ftq_status_set(context, kStateIdle);
  return ftq_wait_for_count(context, field, context->cursor + 1);
}

/* Refuses the current descriptor: lets those before it complete, then makes every processor drain. */
ATTNSIM_INLINE void ftq_abort(ftq_context* context, uint32_t error) {
  context->error = error;
  if (ftq_wait_for_count(context, kFieldCompletedCount, context->cursor)) context->control[kFieldStop] = 1;
  context->aborting = true;
}

/* The address of the word that ends a wait when it is set. A wait that cannot be stopped gets one that stays zero. */
ATTNSIM_INLINE uint32_t ftq_stop_word(const ftq_context* context, uint32_t mode) {
  return mode == kWaitStoppable ? ftq_field_address(context, kFieldStop) : ATTNSIM_ZEROS_BASE;
}

/* The next two calls return true even if their wait is abandoned, since the caller must go on to drain. The context's
 * `aborting` says whether it was. */
ATTNSIM_INLINE bool ftq_cb_reserve_back_stoppable(ftq_context* context, int32_t cb, int32_t pages, uint32_t mode) {
  if (mode == kWaitPlain) {
    ft_tensix_cb_reserve_back(cb, pages);
  } else if (!context->aborting) {
    ftq_note_wait(context,
                  ATTNSIM_ASK4(ATTNSIM_CB_RESERVE, cb, pages, ftq_stop_word(context, mode), context->idle_cycles));
  }
  return true;
}

ATTNSIM_INLINE bool ftq_cb_wait_front_stoppable(ftq_context* context, int32_t cb, int32_t pages, uint32_t mode) {
  if (mode == kWaitPlain) {
    ft_tensix_cb_wait_front(cb, pages);
  } else if (!context->aborting) {
    ftq_note_wait(context,
                  ATTNSIM_ASK4(ATTNSIM_CB_WAIT, cb, pages, ftq_stop_word(context, mode), context->idle_cycles));
  }
  return true;
}
