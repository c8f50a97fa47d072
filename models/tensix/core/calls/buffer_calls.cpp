#include "models/tensix/core/calls/buffer_calls.h"

#include <fmt/core.h>

#include <bit>

#include "base/arithmetic.h"
#include "base/text/text.h"
#include "models/tensix/compute/engine.h"
#include "models/tensix/core/checks/hart_faults.h"

namespace attnsim::tensix {
namespace {

constexpr std::array kEnds = {End::kFront, End::kBack};

std::uint64_t limit_of(const CircularBuffer& buffer) { return buffer.shape().limit; }

bool within(Range inner, Range outer) { return inner.begin >= outer.begin && inner.end <= outer.end; }

std::uint32_t on_offer(const CircularBuffer& buffer, End end, Unit asking) {
  return end == End::kFront ? buffer.filled(asking) : buffer.free(asking);
}

std::string sizes_that_work(std::uint32_t pages, std::uint32_t block) {
  const std::uint32_t above = round_up(pages + 1, block);
  if (pages % block == 0) return "the steps of each lap must add up to exactly the page count; make them all equal";
  if (pages < block) return fmt::format("give it a multiple of {} pages, such as {}", block, above);
  return fmt::format("give it a multiple of {} pages, such as {} or {}", block, above - block, above);
}

}  // namespace

void BufferCalls::reset() {
  granted_ = {};
  used_ = overhanging_ = 0;
}

[[gnu::noinline]] CircularBuffer* BufferCalls::configured(std::uint32_t index) {
  CircularBuffer* buffer = core_.buffer(index);
  if (buffer != nullptr) return buffer;
  processor_.raise(FindingKind::kCbProtocol, [=] {
    return Diagnosis{.message = fmt::format("uses circular buffer {}, which is not configured on this core", index),
                     .cure = "declare it in circular_buffers, with this core among its cores"};
  });
  return nullptr;
}

[[gnu::noinline, gnu::flatten]] bool BufferCalls::serve(std::uint32_t service) {
  const Hart& hart = processor_.hart();
  const std::uint32_t index = hart.argument(0);
  if (core_.buffer(index) == nullptr) {
    configured(index);
    processor_.halt();
    return false;
  }
  const std::uint32_t pages = hart.argument(1);
  switch (service) {
    case ATTNSIM_CB_RESERVE: return wait(index, End::kBack, pages);
    case ATTNSIM_CB_WAIT: return wait(index, End::kFront, pages);
    case ATTNSIM_CB_PUSH: return step(index, End::kBack, pages);
    case ATTNSIM_CB_POP: return step(index, End::kFront, pages);
    case ATTNSIM_CB_CAN_RESERVE: return ask(index, End::kBack, pages);
    case ATTNSIM_CB_CAN_WAIT: return ask(index, End::kFront, pages);
    default: reject_call(processor_);
  }
}

Wait BufferCalls::describe(CircularBuffer& buffer, End end, std::uint32_t pages) {
  buffer.sleepers.add(processor_);
  return {.kind = end == End::kFront ? trace::WaitKind::kData : trace::WaitKind::kSpace,
          .activity = Activity::kBufferWait,
          .object = buffer.object(),
          .wanted = pages,
          .present = [&buffer, end, unit = processor_.unit()] { return on_offer(buffer, end, unit); },
          .buffer = &buffer};
}

bool BufferCalls::wait(std::uint32_t index, End end, std::uint32_t pages) {
  CircularBuffer& buffer = *core_.buffer(index);
  if (end == End::kFront && pages > 0 && processor_.world().check_ordering)
    buffer.begin_wait(processor_.clock(), processor_.origin());
  const auto outcome = processor_.await_stoppably(
      [&buffer, pages, end, unit = processor_.unit()] { return on_offer(buffer, end, unit) >= pages; },
      [&] { return describe(buffer, end, pages); });
  if (outcome == Processor::Outcome::kBlocked) return false;
  if (outcome == Processor::Outcome::kReady) {
    grant(index, end, pages);
  } else {
    l1_.draining = true;
  }
  processor_.hart().finish(processor_.world().spec.library.cb_call_cycles,
                           outcome == Processor::Outcome::kReady ? 1 : 0);
  return true;
}

[[gnu::noinline]] bool BufferCalls::ask(std::uint32_t index, End end, std::uint32_t pages) {
  CircularBuffer& buffer = *core_.buffer(index);
  buffer.sleepers.add(processor_);
  if (processor_.sleeps_in_poll([&] { return describe(buffer, end, pages); })) return false;
  const auto answer = [&buffer, pages, end, unit = processor_.unit()] {
    return on_offer(buffer, end, unit) >= pages ? 1U : 0U;
  };
  processor_.polls().note({answer, answer()});
  if (answer() != 0) grant(index, end, pages);
  processor_.hart().finish(processor_.world().spec.library.cb_call_cycles, answer());
  return true;
}

void BufferCalls::grant(std::uint32_t index, End end, std::uint32_t pages) {
  CircularBuffer& buffer = *core_.buffer(index);
  pages_granted(index, end) = std::max(pages_granted(index, end), pages);
  used_ |= std::uint64_t{1} << index;
  note_overhang(index);

  const World& world = processor_.world();
  if (world.check_ordering) {
    end == End::kFront ? buffer.acquire_data(pages, processor_.clock(), processor_.origin())
                       : buffer.acquire_space(pages, processor_.clock(), processor_.origin());
  }
}

void BufferCalls::note_overhang(std::uint32_t index) {
  const bool overhangs =
      std::max(granted(index, End::kFront).end, granted(index, End::kBack).end) > limit_of(*core_.buffer(index));
  overhanging_ = (overhanging_ & ~(std::uint64_t{1} << index)) | std::uint64_t{overhangs} << index;
}

bool BufferCalls::step(std::uint32_t index, End end, std::uint32_t pages) {
  CircularBuffer& buffer = *core_.buffer(index);
  const bool pushes = end == End::kBack;
  if (processor_.is_trisc()) {
    if (processor_.unit() != (pushes ? Unit::kTrisc2 : Unit::kTrisc0)) reject_call(processor_);
    if (!processor_.await_room()) return false;
    pushes ? buffer.queue_push(pages) : buffer.queue_pop(pages);
    processor_.engine()->enqueue<BufferStep>([&](BufferStep& step) {
      step = {index, pages};
      return busy_for(processor_.world().spec.engines.sync_cycles);
    });
  } else if (pushes) {
    buffer.push(pages, processor_.clock(), processor_.origin());
  } else {
    buffer.pop(pages, processor_.clock(), processor_.origin());
  }

  attnsim_cb_record& record = processor_.hart().firmware().cb[index];
  std::uint32_t& pointer = pushes ? record.fifo_wr_ptr : record.fifo_rd_ptr;
  const std::uint64_t before = pointer;
  pointer = advanced(record, pointer, pages, processor_.is_trisc());
  if (pushes) record.fifo_wr_tile_ptr = 0;
  if (!processor_.is_trisc() && pointer > record.fifo_limit && before < record.fifo_limit) {
    pages_granted(index, end) = std::max(pages_granted(index, end), pages);
    report_overrun(buffer, end, {before, pointer});
  }
  pages_granted(index, end) -= std::min(pages_granted(index, end), pages);
  note_overhang(index);
  processor_.progressed();
  processor_.hart().finish(processor_.world().spec.library.cb_call_cycles);
  return true;
}

Range BufferCalls::granted(std::uint32_t index, End end) const {
  const attnsim_cb_record& record = processor_.hart().firmware().cb[index];
  const std::uint64_t unit = processor_.pointer_unit_bytes();
  const std::uint64_t begin = end == End::kFront ? record.fifo_rd_ptr : record.fifo_wr_ptr;
  return {begin * unit,
          (begin + std::uint64_t{granted_[index][static_cast<std::size_t>(end)]} * record.fifo_page_size) * unit};
}

[[gnu::cold, gnu::noinline]] void BufferCalls::report_overrun(const CircularBuffer& buffer, End end, Range range) {
  if (l1_.draining) return;
  processor_.raise(FindingKind::kCbOverrun, [&] {
    const std::uint32_t block = pages_granted(buffer.spec().index, end);
    const bool block_overhangs =
        block > 0 && (granted(buffer.spec().index, end).end > limit_of(buffer) || !processor_.is_trisc());
    const std::string cause =
        block_overhangs ? fmt::format("a block of {} steps over", counted(block, "page")) : "this tile lies past";
    const char* effect =
        processor_.is_trisc()
            ? "A block does not wrap in the middle"
            : "A data mover wraps only on landing exactly on the limit, so its pointer now climbs through L1";
    Diagnosis diagnosis = {
        .message = fmt::format("{} the limit of {} by {} bytes. {}; beyond the limit lies {}", cause, buffer.describe(),
                               range.end - limit_of(buffer), effect, what_lies_at(l1_, limit_of(buffer))),
        .cure = block_overhangs ? sizes_that_work(buffer.spec().pages, block)
                                : "check the tile index, which counts from the buffer's pointer",
        .subject = buffer.title()};
    if (!block_overhangs && end == End::kBack && buffer.last_reserve().times > 1) {
      diagnosis.cure =
          "look for a missing cb_push_back, since the packer moves on with each tile until one; or " + diagnosis.cure;
      diagnosis.related = {processor_.world().related(buffer.last_reserve().origin, "reserves the same pages again")};
    }
    return diagnosis;
  });
}

[[gnu::noinline]] bool BufferCalls::overruns_granted_pages(Range range) {
  for (std::uint64_t rest = overhanging_; rest != 0; rest &= rest - 1) {
    const CircularBuffer& buffer = *core_.buffer(std::countr_zero(rest));
    for (const End end : kEnds) {
      if (range.end <= limit_of(buffer) || !within(range, granted(buffer.spec().index, end))) continue;
      report_overrun(buffer, end, range);
      const Region* victim = l1_.region_below(range.end - 1);
      if (victim->begin < limit_of(buffer) || victim->end <= range.begin) return true;
      processor_.raise(FindingKind::kOutOfBounds, [&] {
        return Diagnosis{.message = fmt::format("the pointer of {} has walked on to {:#x}, and this access lands on {}",
                                                buffer.title(), range.begin, victim->title()),
                         .subject = buffer.title()};
      });
      return true;
    }
  }
  return false;
}

bool BufferCalls::is_granted(Range range) const {
  for (std::uint64_t rest = used_; rest != 0; rest &= rest - 1) {
    const std::uint32_t index = std::countr_zero(rest);
    if (within(range, granted(index, End::kFront)) || within(range, granted(index, End::kBack))) return true;
  }
  return false;
}

bool BufferCalls::holds_pages_around(std::uint64_t address, End end) const {
  const Region* region = l1_.region_at(address);
  return region != nullptr && region->kind == RegionKind::kCircularBuffer && holds_pages(region->index, end);
}

void BufferCalls::check_own_access(Range range, Access access) {
  if (overhanging_ != 0 && overruns_granted_pages(range)) return;
  access.site = processor_.origin().site;
  access.granted = processor_.world().check_ordering && is_granted(range);
  if (processor_.world().check_ordering && !access.granted) {
    access.spills = is_granted({range.begin, range.begin + 1});
    access.is_beside_grant =
        holds_pages_around(range.begin, access.kind == AccessKind::kRead ? End::kFront : End::kBack);
  }
  check_access(processor_.world(), l1_, range, access, processor_.clock());
}

}  // namespace attnsim::tensix
