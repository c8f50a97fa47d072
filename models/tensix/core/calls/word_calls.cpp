#include "models/tensix/core/calls/word_calls.h"

#include <fmt/core.h>

#include "models/tensix/core/calls/buffer_calls.h"
#include "models/tensix/core/checks/hart_faults.h"

namespace attnsim::tensix {

bool WordCalls::reaches_l1(std::uint32_t address, bool writes) {
  if (address < l1_.size()) return true;
  processor_.raise(FindingKind::kOutOfBounds, [&] {
    const bool is_constant = address - ATTNSIM_CODE_BASE < processor_.hart().image().read_only().size();
    if (std::optional<Diagnosis> mix_up = dram_mix_up(processor_.world(), address, writes ? "stores to" : "loads from"))
      return *mix_up;
    return Diagnosis{
        .message = fmt::format("{} {:#x}, which is {}", writes ? "stores to" : "loads from", address,
                               is_constant ? "the kernel's code or constants" : "neither L1 nor private RAM"),
        .cure = "check how the pointer is computed; hardware registers are not mapped"};
  });
  processor_.halt();
  return false;
}

bool WordCalls::may_change_while_read(std::uint32_t word, LoadRole role) const {
  if (role == LoadRole::kPolled || l1_.may_be_awaited(word)) return true;
  if (role == LoadRole::kData) return false;
  const Access* write = l1_.log.last_write(word);
  return write == nullptr || write->is_flag;
}

void WordCalls::end_tick() {
  is_publication_current_ = false;
  if (std::exchange(has_stored_, false)) processor_.clock().advance();
}

[[gnu::noinline]] void WordCalls::end_run() {
  end_tick();
  run_sites_.clear();
}

/// Advances the clock before an access, since the store before it may have been a flag. Later rounds of a loop share
/// one tick, which keeps the log of a filled tile to a few ranges.
void WordCalls::begin_access() {
  constexpr std::size_t kMostSites = 32;
  const trace::SiteId site = processor_.site_of(processor_.hart().pc());
  if (run_sites_.size() == kMostSites || std::ranges::count(run_sites_, site) != 0) return;
  run_sites_.push_back(site);
  end_tick();
}

[[gnu::noinline]] Wait WordCalls::describe_poll() {
  Wait wait = {.kind = trace::WaitKind::kWordChanges, .activity = Activity::kSignalWait};
  for (const PollDetector::Reading& reading : processor_.polls().readings()) {
    if (!reading.address) continue;
    wait.is_for_words = true;
    const trace::ObjectId object = l1_.word_object(*reading.address);
    l1_.note_look_at(*reading.address);
    if (wait.object != trace::kNone) continue;
    wait.object = object;
    wait.present = reading.read;
  }
  l1_.sleepers.add(processor_);
  return wait;
}

[[gnu::noinline, gnu::flatten]] bool WordCalls::load() {
  Hart& hart = processor_.hart();
  const std::uint32_t address = hart.address();
  const std::uint32_t word = address & ~3U;
  const Range range = {address, address + hart.accessed_bytes()};
  if (!reaches_l1(address, false) || processor_.sleeps_in_poll([this] { return describe_poll(); })) return false;

  const LoadRole role = hart.image().role_of_load_at(hart.pc());
  const bool is_poll = may_change_while_read(word, role);
  if (!run_sites_.empty()) is_poll ? end_run() : begin_access();
  if (processor_.world().check_ordering && (is_poll || role != LoadRole::kData)) {
    l1_.publications.acquire(word, processor_.clock());
    is_publication_current_ = false;
  }
  if (is_poll) {
    if (l1_.is_signal(word)) l1_.note_look_at(word);
    check_bounds(processor_.world(), l1_, range, false, processor_.origin());
  } else {
    processor_.buffers().check_own_access(range, {.stamp = Stamp::of(processor_.clock())});
  }

  const Word whole = l1_.bytes.load(word);
  const std::uint32_t shift = 8 * (address - word);
  const std::uint32_t mask = ~0U >> (32 - 8 * (range.end - range.begin));
  processor_.polls().note({[this, word] { return l1_.bytes.load(word).value; }, whole.value, word});
  hart.finish_load({(whole.value >> shift) & mask, (whole.undefined >> shift) & mask});
  return true;
}

[[gnu::noinline, gnu::flatten]] bool WordCalls::store() {
  Hart& hart = processor_.hart();
  Clock& clock = processor_.clock();
  const std::uint32_t address = hart.address();
  const std::uint32_t bytes = hart.accessed_bytes();
  if (!reaches_l1(address, true)) return false;

  const bool checks_ordering = processor_.world().check_ordering;
  if (checks_ordering) begin_access();
  const Stamp stamp = Stamp::of(clock);
  Access access = {.kind = AccessKind::kWrite, .is_flag = true, .stamp = stamp};
  if (bytes == 4 && l1_.may_be_awaited(address)) access.set_word(hart.stored_word().value);
  processor_.buffers().check_own_access({address, address + bytes}, access);
  if (checks_ordering && !std::exchange(is_publication_current_, true))
    publication_ = Publications::of_write(clock, stamp);
  has_stored_ = checks_ordering;
  if (is_among_semaphores(address)) l1_.word_object(address & ~3U);
  const bool may_poll = processor_.polls().is_armed();
  const std::uint32_t before = may_poll ? l1_.bytes.load(address, bytes).value : 0;
  l1_.store(address, bytes, hart.stored_word(), publication_, processor_.origin());
  if (may_poll && l1_.bytes.load(address, bytes).value != before) processor_.polls().reset();
  if (l1_.is_signal(address & ~3U)) end_run_of_stores();
  hart.finish_store();
  return true;
}

void WordCalls::check_defined(std::uint32_t address) {
  if (l1_.bytes.load(address).undefined == 0) return;
  processor_.raise(FindingKind::kUninitialized, [&] {
    return Diagnosis{.message = fmt::format("waits on {}, which nothing has set", l1_.describe(address)),
                     .cure = "use a semaphore, or give the buffer `init: zeros`",
                     .consequence = true};
  });
}

void WordCalls::note_passed_wait(std::uint32_t address, std::uint32_t wanted) {
  const StaleWait wait = {processor_.origin().site, l1_.word_object(address)};
  const std::pair now(wanted, l1_.signal_words().at(address).signals);
  const auto before = std::exchange(passed_waits_[{wait.site, wait.word}], now);
  if (before == now && now.second != 0) processor_.world().suspects.stale_waits[processor_.agent()] = wait;
}

[[gnu::noinline]] bool WordCalls::serve(std::uint32_t service) {
  if (service > ATTNSIM_WAIT_CHANGE) reject_call(processor_);
  World& world = processor_.world();
  Hart& hart = processor_.hart();
  const std::uint32_t address = hart.argument(0) & ~3U;
  const std::uint32_t wanted = hart.argument(1);
  const Range range = {address, address + 4ULL};
  if (!reaches_l1(address, false)) return false;
  if (check_bounds(world, l1_, range, false, processor_.origin()) != nullptr) check_defined(address);

  const auto enough = [service, wanted](std::uint32_t value) {
    if (service == ATTNSIM_WAIT_EQUAL) return value == wanted;
    return service == ATTNSIM_WAIT_AT_LEAST ? value >= wanted : value != wanted;
  };
  const auto present = [this, address] { return l1_.bytes.load(address).value; };
  const trace::ObjectId object = l1_.word_object(address);
  l1_.note_look_at(address);
  const auto outcome =
      processor_.await_stoppably([=] { return enough(present()); },
                                 [&] {
                                   using enum trace::WaitKind;
                                   constexpr std::array kKinds = {kWordEquals, kWordAtLeast, kWordChanges};
                                   l1_.sleepers.add(processor_);
                                   return Wait{.kind = kKinds.at(service - ATTNSIM_WAIT_EQUAL),
                                               .activity = Activity::kSignalWait,
                                               .object = object,
                                               .wanted = wanted,
                                               .present = present,
                                               .is_for_words = true};
                                 });
  if (outcome == Processor::Outcome::kBlocked) return false;

  if (outcome == Processor::Outcome::kReady) {
    Clock& clock = processor_.clock();
    l1_.publications.acquire(address, clock, enough);
    if (world.check_ordering) note_passed_wait(address, wanted);
    if (service == ATTNSIM_WAIT_EQUAL && world.check_ordering) {
      Access wait = {.kind = AccessKind::kExactWait, .stamp = Stamp::of(clock), .site = processor_.origin().site};
      wait.set_word(wanted);
      check_order(world, l1_, range, wait, clock);
    }
  }
  hart.finish(world.spec.library.barrier_call_cycles, outcome == Processor::Outcome::kReady ? 1 : 0);
  return true;
}

}  // namespace attnsim::tensix
