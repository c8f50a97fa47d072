#include "models/tensix/signal_calls.h"

namespace attnsim::tensix {
namespace {

bool is_looked_at(const Standstill& chip, std::uint64_t address) {
  return std::ranges::any_of(chip.cores, [&](const std::unique_ptr<Core>& core) {
    return core && core->l1().is_signal(address) && core->l1().signal_words().at(address).was_looked_at;
  });
}

/// Not if it has only ever moved data, or signalled one other word that is in use.
bool may_be_meant_for(const Standstill& chip, trace::SiteId call, const Processor& waiter) {
  const auto use = waiter.world().suspects.write_uses.find(call);
  if (use == waiter.world().suspects.write_uses.end() || use->second.has_several_flags) return true;
  const std::optional<std::uint64_t>& flag = use->second.flag;
  return flag && (std::ranges::count(waiter.awaited_words(), *flag & ~3ULL) != 0 || !is_looked_at(chip, *flag));
}

bool has_call_for(const Standstill& chip, const Processor& other, std::initializer_list<std::uint32_t> services,
                  const Processor& waiter) {
  return std::ranges::any_of(services, [&](std::uint32_t service) {
    return std::ranges::any_of(other.hart().image().calls_to(service), [&](std::uint32_t index) {
      return may_be_meant_for(chip, other.site_of(ATTNSIM_CODE_BASE + 4 * index), waiter);
    });
  });
}

}  // namespace

bool has_signal_for(const Standstill& chip, const Processor& other, const Processor& waiter) {
  return has_call_for(chip, other, {ATTNSIM_NOC_ATOMIC, ATTNSIM_NOC_INLINE, ATTNSIM_NOC_MULTICAST}, waiter);
}

bool lacks_signal_for(const Standstill& chip, const Processor& other, const Processor& waiter) {
  return &other.core() != &waiter.core() && !has_signal_for(chip, other, waiter) &&
         !has_call_for(chip, other, {ATTNSIM_NOC_WRITE}, waiter);
}

}  // namespace attnsim::tensix
