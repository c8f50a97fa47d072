#include "models/tensix/core/circular_buffer.h"

#include <fmt/core.h>

#include <bit>

#include "base/text/text.h"

namespace attnsim::tensix {
namespace {

/// Bounds the history of a buffer that is pushed for ever and never popped.
constexpr std::size_t kMaxSteps = 1U << 16;

}  // namespace

CircularBuffer::CircularBuffer(World& world, const ChipMemory& l1, const CircularBufferSpec& spec)
    : world_(world),
      l1_(l1),
      spec_(spec),
      shape_{spec.pages,
             spec.page_bytes,
             static_cast<std::uint32_t>(spec.address + spec.bytes()),
             static_cast<std::uint16_t>(spec.format.bytes()),
             spec.format.data,
             static_cast<std::uint8_t>(spec.format.rows)},
      object_(
          world.names.add({trace::ObjectKind::kBuffer, world.spec.core_at(l1.id()).name(), spec.name, spec.pages})) {}

std::string CircularBuffer::describe() const {
  return fmt::format("{} ({}; {} pushed, {} popped)", title(), counted(shape_.pages, "page"), pushed_, popped_);
}

void CircularBuffer::reset() {
  pushed_ = popped_ = queued_pushes_ = queued_pops_ = 0;
  pushes_.clear();
  pops_.clear();
  reserve_ = {};
  waiters_ = {};
}

const CircularBuffer::Step* CircularBuffer::step_reaching(const Steps& steps, std::uint64_t total) {
  if (steps.empty() || steps.back().total < total) return nullptr;
  if (steps.front().total >= total) return &steps.front();
  return &*std::ranges::lower_bound(steps, total, {}, &Step::total);
}

bool CircularBuffer::knows_of(const Clock& clock, const Step* step) {
  return step != nullptr && clock.knows(step->clock.owner(), step->clock.tick());
}

[[gnu::noinline]] void CircularBuffer::record(Steps& steps, Step step, std::uint32_t takers) {
  // Where several processors take steps, a step's total depends on theirs too, so its clock must cover theirs.
  if (!std::has_single_bit(takers) && !steps.empty()) step.clock.join(steps.back().clock);
  if (steps.full() && steps.size() < kMaxSteps) steps.set_capacity(std::bit_ceil(steps.size() + 1));
  steps.push_back(std::move(step));
}

[[gnu::noinline]] void CircularBuffer::begin_wait(const Clock& clock, Origin origin) {
  if (!checking() || pops_.empty()) return;
  const Step& pop = pops_.back();
  if (pop.origin.actor != origin.actor && !knows_of(clock, &pop)) report_shared_page(origin, pop.origin);
}

[[gnu::noinline]] void CircularBuffer::acquire_data(std::uint32_t pages, Clock& clock, Origin origin) {
  if (pages == 0) return;
  const Unit unit = unit_of(origin.actor);
  const std::uint64_t needed = popped_for(unit) + pages;
  if (const Step* push = step_reaching(pushes_, needed)) clock.join(push->clock);
  waiters_[static_cast<std::size_t>(unit)].renew(needed, clock, origin);
}

[[gnu::noinline]] void CircularBuffer::acquire_space(std::uint32_t pages, Clock& clock, Origin origin) {
  const std::uint64_t end = pushed_for(unit_of(origin.actor)) + pages;
  reserve_.renew(end, clock, origin);
  if (end <= shape_.pages) return;
  if (const Step* pop = step_reaching(pops_, end - shape_.pages)) clock.join(pop->clock);
}

std::uint64_t CircularBuffer::unclaimed_pages() const {
  const std::uint64_t asked_for = std::ranges::max(waiters_, {}, &Grant::pages_end).pages_end;
  return asked_for == 0 ? 0 : pushed_ - std::min(pushed_, std::max(asked_for, popped_));
}

[[gnu::noinline, gnu::flatten]] void CircularBuffer::push(std::uint32_t pages, Clock& clock, Origin origin) {
  if (checking()) check_push(pages, clock, origin);
  if (unit_of(origin.actor) == Unit::kTrisc2) queued_pushes_ -= pages;
  pushed_ += pages;
  pushers_ |= 1U << static_cast<int>(unit_of(origin.actor));
  if (world_.check_ordering) {
    record(pushes_, {pushed_, clock.release(), origin}, pushers_);
    while (pops_.size() > 1 && pops_.front().total + shape_.pages <= pushed_) pops_.pop_front();
  }
  announce(trace::EventKind::kPush, pages, origin);
}

[[gnu::noinline, gnu::flatten]] void CircularBuffer::pop(std::uint32_t pages, Clock& clock, Origin origin) {
  if (checking()) check_pop(pages, clock, origin);
  if (unit_of(origin.actor) == Unit::kTrisc0) queued_pops_ -= pages;
  popped_ += pages;
  poppers_ |= 1U << static_cast<int>(unit_of(origin.actor));
  if (world_.check_ordering) {
    record(pops_, {popped_, clock.release(), origin}, poppers_);
    while (pushes_.size() > 1 && pushes_.front().total <= popped_) pushes_.pop_front();
  }
  announce(trace::EventKind::kPop, pages, origin);
}

void CircularBuffer::announce(trace::EventKind kind, std::uint32_t pages, Origin origin) {
  world_.emit({.kind = kind,
               .actor = origin.actor,
               .site = origin.site,
               .object = object_,
               .amount = pages,
               .value = static_cast<std::int64_t>(pushed_ - popped_)});
  sleepers.poke();
}

[[gnu::noinline]] void CircularBuffer::check_push(std::uint32_t pages, const Clock& clock, Origin origin) {
  if (pages == 0 || pushed_ + pages <= shape_.pages) return;
  const std::uint64_t needed = pushed_ + pages - shape_.pages;
  if (knows_of(clock, step_reaching(pops_, needed))) return;
  // A compute kernel may push into a full buffer that it pops itself, since its next wait comes after that pop.
  const bool drains_itself = unit_of(origin.actor) == Unit::kTrisc2 &&
                             (was_popped_by(Unit::kTrisc0) || waiters_[static_cast<int>(Unit::kTrisc0)].pages_end > 0);
  if (drains_itself && pushed_ + pages <= popped_ + 2 * shape_.pages) return;
  world_.raise(FindingKind::kCbProtocol, origin, [&] {
    return Diagnosis{.message = fmt::format("pushes {} into {}, {}", counted(pages, "page"), describe(),
                                            popped_ < needed ? "which has no room for them"
                                                             : "and only luck made room: no reserve covers them"),
                     .cure = "cb_reserve_back at least as many pages as are pushed",
                     .subject = title()};
  });
}

[[gnu::noinline]] void CircularBuffer::check_pop(std::uint32_t pages, const Clock& clock, Origin origin) {
  if (pages == 0) return;
  for (const Grant& waiter : waiters_) {
    if (waiter.pages_end <= popped_ || waiter.origin.actor == origin.actor) continue;
    if (!clock.knows(waiter.origin.actor, waiter.tick)) report_shared_page(waiter.origin, origin);
  }
  if (knows_of(clock, step_reaching(pushes_, popped_ + pages))) return;
  world_.raise(FindingKind::kCbProtocol, origin, [&] {
    return Diagnosis{
        .message = fmt::format("pops {} from {}, {}", counted(pages, "page"), describe(),
                               pushed_ < popped_ + pages ? "which does not hold that many"
                                                         : "and only luck put them there: no wait covers them"),
        .cure = "cb_wait_front for at least as many pages as are popped",
        .subject = title()};
  });
}

void CircularBuffer::report_shared_page(Origin waiter, Origin popper) {
  world_.raise(FindingKind::kRace, popper, [&] {
    return Diagnosis{.message = fmt::format("pops a page of {} that {} also waits for, and nothing orders that wait "
                                            "before the pop",
                                            describe(), world_.names.describe(waiter.actor)),
                     .cure = "give each consumer its own buffer, or pop only once the other has said that it is done",
                     .related = {world_.related(waiter, "waits")},
                     .subject = title()};
  });
}

}  // namespace attnsim::tensix
