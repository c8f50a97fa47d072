// One L1 or DRAM bank: its bytes, what lies where, and what the checkers remember about it.
#pragma once

#include <unordered_map>

#include "models/common/ordering/access_log.h"
#include "models/tensix/memory/memory_request.h"
#include "models/tensix/program/abi.h"
#include "models/tensix/world.h"

namespace attnsim::tensix {

/// Transfers up to this size are taken to carry a flag or counter, which may be read while it changes.
inline constexpr std::uint32_t kFlagBytes = 64;

/// Whether an L1 address lies in the block kept for semaphores, declared or not.
constexpr bool is_among_semaphores(std::uint64_t address) {
  return address - ATTNSIM_SEMAPHORE_BASE < ATTNSIM_SEMAPHORES * ATTNSIM_SEMAPHORE_STRIDE;
}

/// A word that something waits on or signals.
struct SignalWord {
  trace::ObjectId object;
  std::map<AgentId, std::uint64_t> signallers;  ///< How often each agent has written it.
  std::vector<Origin> senders;                  ///< The signallers that reached it over the NoC.
  std::uint64_t signals = 0;
  bool was_looked_at = false;
};

/// The last calls of the producer of a circular buffer.
struct Filling {
  Origin reserve;
  Origin push;
};

class ChipMemory {
 public:
  ChipMemory(World& world, MemoryId id);

  MemoryId id() const { return id_; }
  bool is_l1() const { return is_l1_; }
  std::uint64_t size() const { return size_; }
  trace::ObjectId object() const { return object_; }
  /// "the L1 of core 0,0" or "DRAM bank 3"
  std::string name() const;

  /// Between stages: drops the regions, and all that an L1 holds but its top `kept_bytes`.
  void vacate(std::uint32_t kept_bytes);
  void add(Region region);
  const std::vector<Region>& regions() const { return regions_; }
  /// The last region that starts at or below the address, or null.
  const Region* region_below(std::uint64_t address) const;
  /// The first region that starts above the address, or null.
  const Region* region_above(std::uint64_t address) const;
  const Region* region_at(std::uint64_t address) const {
    const Region* guess = last_regions_[last_regions_[0]->holds(address) ? 0 : 1];
    return guess->holds(address) ? guess : search_region(address);
  }
  /// "byte 64 of circular buffer 'k'"
  std::string describe(std::uint64_t address) const;

  void serve(MemoryRequest& request);
  void store(std::uint64_t address, std::uint32_t size, Word word, const Publications::Ref& publication, Origin origin);
  /// To be called after writing to `bytes` directly.
  void changed() const { sleepers.poke(); }

  /// Names a word that something waits on or signals. From then on its changes are events.
  trace::ObjectId word_object(std::uint64_t address);
  bool is_signal(std::uint64_t address) const { return !words_.empty() && words_.contains(address); }
  bool may_be_awaited(std::uint64_t address) const { return is_among_semaphores(address) || is_signal(address); }
  const std::unordered_map<std::uint64_t, SignalWord>& signal_words() const { return words_; }
  void note_look_at(std::uint64_t address) { words_.at(address).was_looked_at = true; }

  Memory bytes;
  Sleepers sleepers;
  Publications publications;
  /// Set once a kernel gives up a wait on a circular buffer. It then discards pages, so ordering is no longer checked.
  bool draining = false;
  AccessLog log;
  std::function<Filling(std::uint32_t buffer)> filling_of;  ///< Set by the core, if the L1 has one.

 private:
  std::vector<Region>::const_iterator first_above(std::uint64_t address) const;
  const Region* search_region(std::uint64_t address) const;
  void add_atomically(const MemoryRequest& request);
  void announce_flags(std::uint64_t address, std::uint32_t size, Origin origin);
  void signal(std::uint64_t address, trace::SignalKind kind, std::uint32_t amount, Origin origin);
  void written(std::uint64_t address, std::uint32_t size, const Publications::Ref& publication, Origin origin);

  static const Region kNowhere;

  World& world_;
  MemoryId id_;
  bool is_l1_;
  std::uint64_t size_;
  trace::ObjectId object_;
  std::vector<Region> regions_;
  /// The regions that were found last, which `region_at` tries first.
  mutable std::array<const Region*, 3> last_regions_ = {&kNowhere, &kNowhere, &kNowhere};
  std::unordered_map<std::uint64_t, SignalWord> words_;
};

}  // namespace attnsim::tensix
