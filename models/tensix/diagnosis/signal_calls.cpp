#include "models/tensix/diagnosis/signal_calls.h"

namespace attnsim::tensix {
namespace {

bool is_looked_at(const Standstill& chip, std::uint64_t address) {
  return std::ranges::any_of(chip.cores, [&](const Core* core) {
    return core && core->l1().is_signal(address) && core->l1().signal_words().at(address).was_looked_at;
  });
}

/// Whether the processor's code has a call of one of the services that passes `test`. `test` gets what the call has
/// been used for, or null if it has not been made.
template <typename Test>
bool has_call(const Processor& processor, std::initializer_list<std::uint32_t> services, Test test) {
  const std::map<trace::SiteId, WriteUse>& uses = processor.world().suspects.write_uses;
  return std::ranges::any_of(services, [&](std::uint32_t service) {
    return std::ranges::any_of(processor.hart().image().calls_to(service), [&](std::uint32_t index) {
      const auto use = uses.find(processor.site_of(ATTNSIM_CODE_BASE + 4 * index));
      return test(use != uses.end() ? &use->second : nullptr);
    });
  });
}

constexpr std::initializer_list<std::uint32_t> kSignalServices = {ATTNSIM_NOC_ATOMIC, ATTNSIM_NOC_INLINE,
                                                                  ATTNSIM_NOC_MULTICAST};

bool may_signal(const WriteUse* use) { return use == nullptr || use->flag; }

}  // namespace

bool has_signal(const Processor& processor) { return has_call(processor, kSignalServices, may_signal); }

bool has_signal_for(const Standstill& chip, const Processor& other, const Processor& waiter) {
  return has_call(other, kSignalServices, [&](const WriteUse* use) {
    if (use == nullptr || use->has_several_flags) return true;
    return use->flag &&
           (std::ranges::count(waiter.awaited_words(), *use->flag & ~3ULL) != 0 || !is_looked_at(chip, *use->flag));
  });
}

bool lacks_signal_for(const Processor& other, const Processor& waiter) {
  // Only semaphores can be ruled out: any other word may be written as part of a block of data.
  return std::ranges::all_of(waiter.awaited_words(), is_among_semaphores) && &other.core() != &waiter.core() &&
         !has_signal(other) && !has_call(other, {ATTNSIM_NOC_WRITE}, may_signal);
}

}  // namespace attnsim::tensix
