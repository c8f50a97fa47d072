#include "models/tensix/memory/chip_memory.h"

#include <fmt/core.h>

namespace attnsim::tensix {

ChipMemory::ChipMemory(World& world, MemoryId id)
    : log(world.completions, id < world.spec.core_count() ? id : Completions::kAnyGroup - 1),
      publications(world.completions),
      world_(world),
      id_(id),
      object_(world.names.add(
          {trace::ObjectKind::kMemory, is_l1() ? world.spec.core_at(id).name() : "", is_l1() ? "L1" : name()})) {}

std::string ChipMemory::name() const {
  return is_l1() ? "the L1 of core " + world_.spec.core_at(id_).name()
                 : fmt::format("DRAM bank {}", id_ - world_.spec.core_count());
}

void ChipMemory::vacate() {
  regions_.clear();
  if (!is_l1()) return;
  bytes = {};
  log.clear();
  publications.clear();
  words_.clear();
}

void ChipMemory::add(Region region) {
  const auto after = std::ranges::upper_bound(regions_, region.begin, {}, &Region::begin);
  regions_.insert(after, std::move(region));
}

const Region* ChipMemory::region_below(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(regions_, address, {}, &Region::begin);
  return after == regions_.begin() ? nullptr : &*std::prev(after);
}

const Region* ChipMemory::region_at(std::uint64_t address) const {
  const auto holds = [address](const Region& region) { return region.begin <= address && address < region.end; };
  if (last_region_ < regions_.size() && holds(regions_[last_region_])) return &regions_[last_region_];
  const Region* region = region_below(address);
  if (region == nullptr || !holds(*region)) return nullptr;
  last_region_ = region - regions_.data();
  return region;
}

std::string ChipMemory::describe(std::uint64_t address) const {
  const Region* region = region_at(address);
  if (region == nullptr) return fmt::format("address {:#x}", address);
  if (region->kind == RegionKind::kSemaphore) return region->title();
  return fmt::format("byte {} of {}", address - region->begin, region->title());
}

trace::ObjectId ChipMemory::word_object(std::uint64_t address) {
  const auto [word, is_new] = words_.try_emplace(address);
  if (is_new) {
    const Region* region = region_at(address);
    const bool is_semaphore = region != nullptr && region->kind == RegionKind::kSemaphore;
    word->second.object = world_.names.add({trace::ObjectKind::kWord, is_l1() ? world_.spec.core_at(id_).name() : "",
                                            (is_semaphore ? "" : "the word at ") + describe(address)});
  }
  return word->second.object;
}

void ChipMemory::signal(std::uint64_t address, trace::SignalKind kind, std::uint32_t amount, Origin origin) {
  const trace::ObjectId object = word_object(address);
  std::vector<AgentId>& signallers = words_.at(address).signallers;
  if (std::ranges::find(signallers, origin.actor) == signallers.end()) signallers.push_back(origin.actor);
  world_.emit({.kind = trace::EventKind::kSignal,
               .detail = static_cast<std::uint8_t>(kind),
               .actor = origin.actor,
               .site = origin.site,
               .object = object,
               .amount = amount,
               .value = bytes.load(address).value});
}

void ChipMemory::written(std::uint64_t address, std::uint32_t size, Publications::Ref publication, Origin origin) {
  if (!is_l1()) return;
  publications.write(address, address + size, std::move(publication));
  if (size <= kFlagBytes) {
    for (std::uint64_t word = address & ~3ULL; word < address + size; word += 4) {
      if (is_signal(word)) signal(word, trace::SignalKind::kSet, bytes.load(word).value, origin);
    }
  }
  changed();
}

void ChipMemory::store(std::uint64_t address, std::uint32_t size, Word word, Publications::Ref publication,
                       Origin origin) {
  bytes.store(address, size, word);
  written(address, size, std::move(publication), origin);
}

void ChipMemory::serve(MemoryRequest& request) {
  // The issuer has reported it; what lies past the end does not exist.
  if (request.address + request.bytes > size()) {
    if (request.kind == MemoryRequest::Kind::kRead) Memory().copy_out(0, request.bytes, *request.payload);
    return;
  }
  switch (request.kind) {
    case MemoryRequest::Kind::kRead:
      bytes.copy_out(request.address, request.bytes, *request.payload);
      if (is_l1() && request.bytes <= kFlagBytes) request.publication = publications.at(request.address);
      break;
    case MemoryRequest::Kind::kWrite:
      bytes.copy_in(request.address, *request.payload);
      written(request.address, request.bytes, request.publication, request.origin);
      break;
    case MemoryRequest::Kind::kAtomicAdd: {
      const Word before = bytes.load(request.address);
      const Word after = {before.value + request.increment, before.undefined != 0 ? ~0U : 0};
      bytes.store(request.address, 4, after);
      if (request.publication) publications.add(request.address, *request.publication, before.value, after.value);
      signal(request.address, trace::SignalKind::kAdd, request.increment, request.origin);
      changed();
      break;
    }
  }
}

}  // namespace attnsim::tensix
