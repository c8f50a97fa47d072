// One L1 or DRAM bank: its bytes, what lies where, and what the checkers remember about it.
#pragma once

#include <unordered_map>

#include "models/common/ordering/access_log.h"
#include "models/common/ordering/publications.h"
#include "models/tensix/layout.h"
#include "models/tensix/world.h"

namespace attnsim::tensix {

/// What a NoC packet does at one end of its way.
struct MemoryRequest {
  enum class Kind : std::uint8_t { kRead, kWrite, kAtomicAdd };
  Kind kind = Kind::kRead;
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;
  Payload* payload = nullptr;
  std::uint32_t increment = 0;
  /// What a poll of the written bytes will learn. A short read fills it in, so that polling works over the NoC too.
  Publications::Ref publication;
  Origin origin;
};

/// How the NoCs reach the memories. In a simulation that is through TLM sockets.
class MemoryPort {
 public:
  virtual ~MemoryPort() = default;
  virtual void transport(MemoryId memory, MemoryRequest& request) = 0;
};

/// Transfers up to this size are taken to carry a flag or counter, which may be read while it changes.
inline constexpr std::uint32_t kFlagBytes = 64;

class ChipMemory {
 public:
  ChipMemory(World& world, MemoryId id);

  MemoryId id() const { return id_; }
  bool is_l1() const { return id_ < world_.spec.core_count(); }
  std::uint64_t size() const { return is_l1() ? world_.spec.l1_bytes : world_.spec.dram.bank_bytes; }
  trace::ObjectId object() const { return object_; }
  /// "the L1 of core 0,0" or "DRAM bank 3"
  std::string name() const;

  /// Between stages: drops the regions, and all that an L1 holds.
  void vacate();
  void add(Region region);
  const std::vector<Region>& regions() const { return regions_; }
  /// The last region that starts at or below the address, or null.
  const Region* region_below(std::uint64_t address) const;
  const Region* region_at(std::uint64_t address) const;
  /// "byte 64 of page 2 of circular buffer 'k'", more or less.
  std::string describe(std::uint64_t address) const;

  void serve(MemoryRequest& request);
  void store(std::uint64_t address, std::uint32_t size, Word word, Publications::Ref publication, Origin origin);
  /// To be called after writing to `bytes` directly.
  void changed() const { sleepers.poke(); }

  /// Names a word that something waits on or signals. From then on its changes are events.
  trace::ObjectId word_object(std::uint64_t address);
  bool is_signal(std::uint64_t address) const { return words_.contains(address); }
  /// The agents that have written the word since it was named.
  const std::vector<AgentId>& signallers(std::uint64_t address) const { return words_.at(address).signallers; }

  Memory bytes;
  AccessLog log;
  Publications publications;
  Sleepers sleepers;
  /// A wait was abandoned here, so pages now pass through the circular buffers unordered and unused.
  bool draining = false;

 private:
  struct SignalWord {
    trace::ObjectId object;
    std::vector<AgentId> signallers;
  };

  void signal(std::uint64_t address, trace::SignalKind kind, std::uint32_t amount, Origin origin);
  void written(std::uint64_t address, std::uint32_t size, Publications::Ref publication, Origin origin);

  World& world_;
  MemoryId id_;
  trace::ObjectId object_;
  std::vector<Region> regions_;
  mutable std::size_t last_region_ = 0;  ///< The next access is likely to fall in it too.
  std::unordered_map<std::uint64_t, SignalWord> words_;
};

}  // namespace attnsim::tensix
