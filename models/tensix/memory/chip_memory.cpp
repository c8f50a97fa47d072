#include "models/tensix/memory/chip_memory.h"

#include <fmt/core.h>

namespace attnsim::tensix {

const Region ChipMemory::kNowhere;

ChipMemory::ChipMemory(World& world, MemoryId id)
    : publications(world.completions),
      log(world.completions, id < world.spec.core_count() ? id.value() : Completions::kAnyGroup - 1),
      world_(world),
      id_(id),
      is_l1_(id < world.spec.core_count()),
      size_(is_l1_ ? world.spec.l1_bytes : world.spec.dram.bank_bytes),
      object_(world.names.add(
          {trace::ObjectKind::kMemory, is_l1() ? world.spec.core_at(id).name() : "", is_l1() ? "L1" : name()})) {}

std::string ChipMemory::name() const {
  return is_l1() ? "the L1 of core " + world_.spec.core_at(id_).name()
                 : fmt::format("DRAM bank {}", id_ - world_.spec.core_count());
}

void ChipMemory::vacate(std::uint32_t kept_bytes) {
  regions_.clear();
  last_regions_.fill(&kNowhere);
  if (!is_l1()) return;
  if (kept_bytes == 0) {
    bytes = {};
  } else {
    bytes.forget_below(size_ - kept_bytes);
  }
  log.clear();
  publications.clear();
  words_.clear();
}

std::vector<Region>::const_iterator ChipMemory::first_above(std::uint64_t address) const {
  return std::ranges::upper_bound(regions_, address, {}, &Region::begin);
}

void ChipMemory::add(Region region) {
  const auto after = first_above(region.begin);
  regions_.insert(after, std::move(region));
  last_regions_.fill(&kNowhere);
}

const Region* ChipMemory::region_below(std::uint64_t address) const {
  const auto after = first_above(address);
  return after == regions_.begin() ? nullptr : &*std::prev(after);
}

const Region* ChipMemory::region_above(std::uint64_t address) const {
  const auto after = first_above(address);
  return after == regions_.end() ? nullptr : &*after;
}

[[gnu::noinline]] const Region* ChipMemory::search_region(std::uint64_t address) const {
  const Region* region = last_regions_[2]->holds(address) ? last_regions_[2] : region_below(address);
  if (region == nullptr || !region->holds(address)) return nullptr;
  last_regions_ = {region, last_regions_[0], last_regions_[1]};
  return region;
}

std::string ChipMemory::describe(std::uint64_t address) const {
  const Region* region = region_at(address);
  if (region == nullptr) return fmt::format("address {:#x}", address);
  if (region->kind == RegionKind::kSemaphore) return region->title();
  return fmt::format("byte {} of {}", address - region->begin, region->title());
}

[[gnu::noinline]] trace::ObjectId ChipMemory::word_object(std::uint64_t address) {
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
  SignalWord& word = words_.at(address);
  ++word.signals;
  ++word.signallers[origin.actor];
  const bool is_sent = kind == trace::SignalKind::kAdd || group_of(origin.actor) != id_;
  if (is_sent && std::ranges::count(word.senders, origin.actor, &Origin::actor) == 0) word.senders.push_back(origin);
  world_.emit({.kind = trace::EventKind::kSignal,
               .detail = static_cast<std::uint8_t>(kind),
               .actor = origin.actor,
               .site = origin.site,
               .object = object,
               .amount = amount,
               .value = bytes.load(address).value});
}

[[gnu::noinline]] void ChipMemory::announce_flags(std::uint64_t address, std::uint32_t size, Origin origin) {
  for (std::uint64_t word = address & ~3ULL; word < address + size; word += 4) {
    if (is_signal(word)) signal(word, trace::SignalKind::kSet, bytes.load(word).value, origin);
  }
}

void ChipMemory::written(std::uint64_t address, std::uint32_t size, const Publications::Ref& publication,
                         Origin origin) {
  if (!is_l1()) return;
  if (world_.check_ordering) publications.write(address, address + size, publication);
  if (size <= kFlagBytes && !words_.empty()) announce_flags(address, size, origin);
  changed();
}

void ChipMemory::store(std::uint64_t address, std::uint32_t size, Word word, const Publications::Ref& publication,
                       Origin origin) {
  bytes.store(address, size, word);
  written(address, size, publication, origin);
}

[[gnu::noinline]] void ChipMemory::add_atomically(const MemoryRequest& request) {
  const Word before = bytes.load(request.address);
  const Word after = {before.value + request.increment, before.undefined != 0 ? ~0U : 0};
  bytes.store(request.address, 4, after);
  if (request.publication) publications.add(request.address, *request.publication, before.value, after.value);
  signal(request.address, trace::SignalKind::kAdd, request.increment, request.origin);
  changed();
}

void ChipMemory::serve(MemoryRequest& request) {
  // An access past the end was reported when it was issued. It reads undefined bytes, and writes nothing.
  if (request.address + request.bytes > size()) [[unlikely]] {
    static const Memory kNothing;
    if (request.kind == MemoryRequest::Kind::kRead) kNothing.copy_out(0, request.bytes, *request.payload);
    return;
  }
  switch (request.kind) {
    case MemoryRequest::Kind::kRead:
      bytes.copy_out(request.address, request.bytes, *request.payload);
      if (request.bytes <= kFlagBytes && is_l1()) request.publication = publications.at(request.address);
      break;
    case MemoryRequest::Kind::kWrite:
      bytes.copy_in(request.address, *request.payload);
      written(request.address, request.bytes, request.publication, request.origin);
      break;
    case MemoryRequest::Kind::kAtomicAdd: add_atomically(request); break;
  }
}

}  // namespace attnsim::tensix
