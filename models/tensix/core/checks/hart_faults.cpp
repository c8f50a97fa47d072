#include "models/tensix/core/checks/hart_faults.h"

#include <fmt/core.h>

#include "base/error.h"

namespace attnsim::tensix {
namespace {

std::string place_of(const Processor& processor) {
  const Names& names = processor.world().names;
  return fmt::format("{} ({})", names.site(processor.origin().site).source, names.describe(processor.agent()));
}

void report_undefined_use(Processor& processor) {
  World& world = processor.world();
  const Hart& hart = processor.hart();
  if (processor.core().l1().bytes.exposed_skipped_values()) {
    throw NotModelled(place_of(processor) +
                      " depends on a value that a compute kernel made, which --timing-only "
                      "does not compute; run without that flag");
  }
  processor.raise(FindingKind::kUninitialized, [&] {
    const Op op = hart.instruction().op;
    const char* use = op == Op::kTrap ? "is passed to this call" : "makes an address";
    return Diagnosis{
        .message = fmt::format("a value from L1 that nothing has written {}", is_branch(op) ? "decides a branch" : use),
        .cure = "write or await those bytes before loading them",
        .related = {world.related({processor.agent(), processor.site_of(hart.undefined_source())}, "loads it")},
        .consequence = true};
  });
}

void report_lost_patience(Processor& processor) {
  processor.raise(FindingKind::kLivelock, [] {
    return Diagnosis{.message =
                         "another loop has reached max_idle_instructions, so this one was stopped early. It may "
                         "well have ended",
                     .cure = "mend the other loop first",
                     .consequence = true};
  });
}

}  // namespace

void reject_call(const Processor& processor) {
  throw NotModelled(fmt::format("{} makes call {}, which that processor does not have", place_of(processor),
                                processor.hart().instruction().service()));
}

void report_hart_fault(Processor& processor, Hart::Stop stop) {
  const Hart& hart = processor.hart();
  const auto raise = [&](FindingKind kind, const std::string& message, const char* cure) {
    processor.raise(kind, [&] { return Diagnosis{.message = message, .cure = cure}; });
  };
  switch (stop) {
    case Hart::Stop::kUndefinedUse: return report_undefined_use(processor);
    case Hart::Stop::kMisaligned:
      return raise(FindingKind::kMisaligned,
                   fmt::format("a {}-byte access is not aligned to its size; silicon rounds it down to {:#x}",
                               hart.accessed_bytes(), hart.address()),
                   "align the pointer, or copy the bytes one by one");
    case Hart::Stop::kStackOverflow:
      return raise(
          FindingKind::kOutOfBounds,
          fmt::format("the stack overflows its {} bytes, {} calls deep", hart.stack_bytes(), hart.calls().size()),
          "keep large arrays in L1, and bound any recursion");
    case Hart::Stop::kWildJump:
      return raise(FindingKind::kOutOfBounds, "jumps to an address outside the kernel's code",
                   "check function pointers, and for writes past the end of a local array");
    case Hart::Stop::kJumpToSelf:
      return raise(FindingKind::kLivelock, "this loop can never end",
                   "check its condition; a polled word must be volatile");
    case Hart::Stop::kBudget:
      if (processor.world().gave_up_on_a_loop) return report_lost_patience(processor);
      return raise(FindingKind::kLivelock,
                   "this loop has reached max_idle_instructions with no push, pop, new transfer or tile operation. "
                   "That it never ends is unproved",
                   "check its condition (a polled word must be volatile), or raise max_idle_instructions if it is "
                   "meant to run so long");
    default: break;
  }
  constexpr std::int32_t kEbreak = 0x00100073;
  if (hart.instruction().imm == kEbreak || hart.instruction().imm == 0) {
    return raise(FindingKind::kOutOfBounds, "runs into a breakpoint, or off the end of its code",
                 "check for a null pointer, a missing return, or other undefined behaviour");
  }
  throw NotModelled(
      fmt::format("{} executes {:#010x}, which is no RV32IM instruction. Raw Tensix instructions, atomics "
                  "and CSRs are not modelled",
                  place_of(processor), static_cast<std::uint32_t>(hart.instruction().imm)));
}

}  // namespace attnsim::tensix
