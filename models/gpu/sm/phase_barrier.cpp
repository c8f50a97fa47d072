#include "models/gpu/sm/phase_barrier.h"

#include <fmt/core.h>

namespace attnsim::gpu {
namespace {

/// An mbarrier keeps its arrivals and its bytes in 20 bits each (PTX ISA, "Contents of the mbarrier object").
constexpr std::uint32_t kMostMbarrierCount = (1U << 20) - 1;
constexpr std::uint32_t kMostCtaThreads = 1024;

}  // namespace

PhaseBarrier::PhaseBarrier(World& world, const Setup& setup, const Knowledge& start)
    : world_(world),
      id_(setup.id),
      named_(setup.named),
      strand_(setup.strand),
      threads_(setup.threads),
      gathered_(start),
      released_(start) {}

bool PhaseBarrier::try_wait(std::uint32_t parity, Knowledge& known, Origin origin) {
  check_mbarrier_count(origin);
  const bool has_passed = completed_ % 2 != parity % 2;
  last_wait_ = origin;
  last_wait_was_repeat_ = has_passed && known.covers({strand_, completed_});
  if (has_passed) known.learn(released_);
  return has_passed;
}

void PhaseBarrier::check_arrival(std::uint32_t threads, const Knowledge& known, Origin origin) {
  if (named_) return check_named_counts(threads, origin);
  check_mbarrier_count(origin);
  if (!world_.options.check_ordering || known.covers({strand_, completed_})) return;
  world_.raise(FindingKind::kMbarrier, origin, [&] {
    Diagnosis diagnosis = {
        .message = fmt::format("arrives for phase {} of {}, but nothing orders this after a wait for phase {}, so a "
                               "waiter may skip that phase",
                               completed_, name(), completed_ - 1),
        .cure = "wait for each phase, with parity (use / stages) % 2, before anything arrives for the next",
        .consequence = true};
    if (last_wait_.site != trace::kNone) diagnosis.related.push_back(world_.related(last_wait_, "last waited for it"));
    return diagnosis;
  });
}

void PhaseBarrier::check_named_counts(std::uint32_t arriving, Origin origin) {
  if (threads_ % kWarpThreads == 0 && threads_ <= kMostCtaThreads && arriving % kWarpThreads == 0) return;
  world_.raise(FindingKind::kMbarrier, origin, [&] {
    return Diagnosis{.message = fmt::format("{} of {} threads arrive at {}, but a named barrier counts whole warps of "
                                            "{} threads, up to {}",
                                            arriving, threads_, name(), kWarpThreads, kMostCtaThreads),
                     .cure = "let whole warps arrive, or use an mbarrier, which counts single threads"};
  });
}

void PhaseBarrier::check_mbarrier_count(Origin origin) {
  if (threads_ <= kMostMbarrierCount) return;
  world_.raise(FindingKind::kMbarrier, origin, [&] {
    return Diagnosis{.message = fmt::format("{} expects {} arrivals, and an mbarrier counts at most {}", name(),
                                            threads_, kMostMbarrierCount),
                     .cure = "declare the barrier with the number of threads that arrive in one phase"};
  });
}

void PhaseBarrier::count_arrival(std::uint32_t threads, const Knowledge& known, Origin origin) {
  if (arrived_ + threads > threads_) {
    world_.raise(FindingKind::kMbarrier, origin, [&] {
      return Diagnosis{.message = fmt::format("{} arrive at {}, which expects {} and has had {} in this phase", threads,
                                              name(), threads_, arrived_),
                       .cure = "declare the barrier with the number of threads that arrive in one phase",
                       .consequence = true};
    });
  }
  arrived_ += threads;
  gathered_.learn(known);
  last_arrival_ = origin;
  complete_if_ready();
}

void PhaseBarrier::expect(Bytes bytes, Origin origin) {
  expected_ += static_cast<std::int64_t>(bytes);
  last_expect_ = origin;
  if (expected_ - landed_ <= kMostMbarrierCount) return;
  world_.raise(FindingKind::kMbarrier, origin, [&] {
    return Diagnosis{.message = fmt::format("{} awaits {} B, and an mbarrier counts at most {}", name(),
                                            expected_ - landed_, kMostMbarrierCount),
                     .cure = "expect only the bytes that this phase's copies bring"};
  });
}

void PhaseBarrier::announce(Bytes bytes, Origin origin) {
  announced_ += static_cast<std::int64_t>(bytes);
  last_copy_ = origin;
}

void PhaseBarrier::land(Bytes bytes) {
  landed_ += static_cast<std::int64_t>(bytes);
  complete_if_ready();
}

void PhaseBarrier::excuse(std::uint32_t threads) {
  threads_ -= threads;
  if (arrived_ > 0) complete_if_ready();
}

void PhaseBarrier::report_byte_count() {
  world_.raise(FindingKind::kMbarrier, last_expect_.site != trace::kNone ? last_expect_ : last_arrival_, [&] {
    Diagnosis diagnosis = {
        .message =
            fmt::format("phase {} of {} expects {} B, but its copies bring {}, so it {}", completed_, name(), expected_,
                        announced_, announced_ > expected_ ? "completes before they have landed" : "never completes"),
        .cure =
            fmt::format("expect {} B: a copy counts its whole target, rows filled with zeros included", announced_)};
    if (last_copy_.site != trace::kNone) diagnosis.related.push_back(world_.related(last_copy_, "issues the copy"));
    return diagnosis;
  });
}

void PhaseBarrier::note_missing_arrivals() {
  if (arrived_ == 0 || arrived_ >= threads_) return;
  world_.advise(FindingKind::kMbarrier, last_arrival_, [&] {
    return Diagnosis{
        .message = fmt::format("after this arrival, phase {} of {} has had {} of the {} that it was declared with",
                               completed_, name(), arrived_, threads_),
        .cure = "declare the barrier with the number of threads that arrive in one phase"};
  });
}

void PhaseBarrier::complete_if_ready() {
  if (arrived_ < threads_ || landed_ < expected_) return;
  if (announced_ != expected_) report_byte_count();
  announced_ -= landed_;
  arrived_ = 0;
  expected_ = landed_ = 0;
  gathered_.learn(Milestone{strand_, ++completed_});
  released_ = gathered_;
  world_.emit({.kind = trace::EventKind::kSignal,
               .detail = static_cast<std::uint8_t>(trace::SignalKind::kAdd),
               .actor = last_arrival_.actor,
               .site = last_arrival_.site,
               .object = id_,
               .amount = 1,
               .value = completed_});
  for (Waiter* sleeper : sleepers_) sleeper->wake(&released_);
  sleepers_.clear();
}

}  // namespace attnsim::gpu
