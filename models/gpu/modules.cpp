#include "models/gpu/modules.h"

#include <fmt/core.h>

#include <functional>

namespace attnsim::gpu {
namespace {

std::vector<HbmChannel*> add_channels(std::deque<DramModule>& dram, std::uint32_t count, SchedulerModule& scheduler) {
  std::vector<HbmChannel*> channels(count);
  for (std::uint32_t index = 0; index < count; ++index)
    channels[index] = &dram.emplace_back(fmt::format("dram_{}", index).c_str(), scheduler).channel;
  return channels;
}

}  // namespace

void DramModule::end_of_elaboration() {
  if (port.is_bound()) channel.external = std::bind_front(&DramPort::transport, &port);
}

void DramModule::print(std::ostream& out) const {
  out << fmt::format("{} bytes read, {} written", channel.load.read_bytes, channel.load.write_bytes);
}

void L2Module::print(std::ostream& out) const {
  out << fmt::format("{} sectors read, {} missed, {} bytes dirty", cache.load().read_sectors,
                     cache.load().missed_sectors, cache.dirty_bytes());
}

void SmModule::print(std::ostream& out) const {
  out << fmt::format("CTAs started: {}; cycles occupied until last empty: {}", sm.statistics.ctas,
                     sm.statistics.occupied);
}

Modules::Modules(World& world, SchedulerModule& scheduler)
    : l2("l2", world, add_channels(dram, world.spec.dram.channels, scheduler)) {
  for (std::uint32_t index = 0; index < world.spec.sms; ++index)
    sms.push_back(&sm_modules.emplace_back(fmt::format("sm_{}", index).c_str(), world, index, l2.cache).sm);
}

}  // namespace attnsim::gpu
