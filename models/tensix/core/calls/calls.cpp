#include "models/tensix/core/calls/calls.h"

#include "models/tensix/core/calls/tensor_calls.h"

namespace attnsim::tensix {

void Calls::begin_call() {
  processor_.note_call();
  if (processor_.world().check_ordering) words.end_run_of_stores();
}

void Calls::add_jitter() const {
  processor_.hart().stall_until(processor_.hart().time() + processor_.world().jitter.delay());
}

bool Calls::serve_trap() {
  const std::uint32_t service = processor_.hart().service();
  if (processor_.engine() == nullptr || service < ATTNSIM_SET_MODE || service >= ATTNSIM_MAILBOX_WRITE)
    return serve_in_step(service);
  // Work for an engine is queued with its time of issue, so the processor need not wait for the chip to catch up.
  begin_call();
  processor_.polls().reset();
  if (!processor_.await_room()) return false;
  compute.queue_work(service);
  add_jitter();
  return true;
}

[[gnu::noinline, gnu::flatten]] bool Calls::serve_in_step(std::uint32_t service) {
  const bool only_queues = processor_.is_trisc() && (service == ATTNSIM_CB_PUSH || service == ATTNSIM_CB_POP);
  if (!only_queues && !processor_.in_step()) return false;
  if (service == ATTNSIM_EXIT) {
    processor_.finish();
    return false;
  }
  begin_call();
  bool done = false;
  if (service >= ATTNSIM_SET_MODE) {
    done = compute.use_mailbox(service);
  } else if (service >= ATTNSIM_NOC_READ) {
    done = noc.serve(service);
  } else if (service >= ATTNSIM_WAIT_EQUAL) {
    done = words.serve(service);
  } else if (service >= ATTNSIM_CB_RESERVE) {
    done = buffers.serve(service);
  } else if (service == ATTNSIM_PAGE_BYTES) {
    tell_page_bytes(processor_);
    return true;
  } else {
    done = debug.serve(service);
  }
  const bool only_asks =
      service == ATTNSIM_CB_CAN_WAIT || service == ATTNSIM_CB_CAN_RESERVE || service == ATTNSIM_NOC_IS_DONE;
  if (only_asks) return done;
  processor_.polls().reset();
  if (done) add_jitter();
  return done && processor_.state() == Processor::State::kRunning;
}

}  // namespace attnsim::tensix
