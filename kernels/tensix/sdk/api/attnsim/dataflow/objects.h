// The NoC and semaphores as objects
#pragma once

#include "attnsim/buffer_object.h"
#include "attnsim/dataflow.h"

namespace experimental {

// Each kind of endpoint says what the braced arguments of a transfer hold, and which addresses they stand for.

struct UnicastEndpoint {
  struct Place {
    uint32_t noc_x = 0;
    uint32_t noc_y = 0;
    uint32_t addr = 0;
  };
  ATTNSIM_INLINE static uint32_t local(const Place& at, bool /*is_source*/) { return at.addr; }
  ATTNSIM_INLINE static uint64_t remote(const Place& at, uint8_t noc) {
    return get_noc_addr(at.noc_x, at.noc_y, at.addr, noc);
  }
};

struct MulticastEndpoint {
  struct Place {
    uint32_t noc_x_start = 0;
    uint32_t noc_y_start = 0;
    uint32_t noc_x_end = 0;
    uint32_t noc_y_end = 0;
    uint32_t addr = 0;
  };
  using Rectangle = Place;
  ATTNSIM_INLINE static uint64_t remote(const Place& at, uint8_t noc) {
    return get_noc_multicast_addr(at.noc_x_start, at.noc_y_start, at.noc_x_end, at.noc_y_end, at.addr, noc);
  }
};

enum class AllocatorBankType : uint8_t { L1, DRAM };

template <AllocatorBankType kMemory>
struct AllocatorBank {
  struct Place {
    uint32_t bank_id = 0;
    uint32_t addr = 0;
  };
  ATTNSIM_INLINE static uint64_t remote(const Place& at, uint8_t noc) {
    return get_noc_addr_from_bank_id<kMemory == AllocatorBankType::DRAM>(at.bank_id, at.addr, noc);
  }
};

}  // namespace experimental

namespace attnsim {

template <typename Endpoint>
struct EndpointTraits {
  using Place = typename Endpoint::Place;
  ATTNSIM_INLINE static uint64_t remote(const Endpoint& end, const Place& at, uint8_t noc) {
    return end.remote(at, noc);
  }
};

template <typename Layout>
struct EndpointTraits<TensorAccessor<Layout>> {
  struct Place {
    uint32_t page_id = 0;
    uint32_t offset_bytes = 0;
  };
  ATTNSIM_INLINE static uint64_t remote(const TensorAccessor<Layout>& tensor, const Place& at, uint8_t noc) {
    return tensor.get_noc_addr(at.page_id, at.offset_bytes, noc);
  }
};

template <typename Endpoint>
using PlaceIn = typename EndpointTraits<Endpoint>::Place;

}  // namespace attnsim

namespace experimental {

class Noc {
 public:
  enum class McastMode : uint8_t { INCLUDE_SRC, EXCLUDE_SRC };

  ATTNSIM_INLINE explicit Noc(uint8_t id = noc_index) : id_(id) {}
  ATTNSIM_INLINE uint8_t get_noc_id() const { return id_; }

  template <typename Source, typename Target>
  ATTNSIM_INLINE void async_read(const Source& source, const Target& target, uint32_t bytes,
                                 const attnsim::PlaceIn<Source>& from, const attnsim::PlaceIn<Target>& to,
                                 uint32_t channel = NOC_UNICAST_WRITE_VC) const {
    noc_async_read(remote(source, from), target.local(to, false), bytes, id_, channel);
  }

  template <typename Source, typename Target>
  ATTNSIM_INLINE void async_write(const Source& source, const Target& target, uint32_t bytes,
                                  const attnsim::PlaceIn<Source>& from, const attnsim::PlaceIn<Target>& to,
                                  uint32_t channel = NOC_UNICAST_WRITE_VC) const {
    noc_async_write(source.local(from, true), remote(target, to), bytes, id_, channel);
  }

  template <McastMode kMode = McastMode::EXCLUDE_SRC, typename Source, typename Targets = MulticastEndpoint>
  ATTNSIM_INLINE void async_write_multicast(const Source& source, const Targets& targets, uint32_t bytes,
                                            uint32_t receivers, const attnsim::PlaceIn<Source>& from,
                                            const typename Targets::Rectangle& to, bool linked = false) const {
    constexpr uint32_t kLoopback = attnsim::flag_if(kMode == McastMode::INCLUDE_SRC, ATTNSIM_NOC_LOOPBACK);
    attnsim::start_multicast(attnsim::multicast_route(linked, id_) | kLoopback, source.local(from, true),
                             targets.remote(to, id_), bytes, receivers);
  }

  template <typename Source>
  ATTNSIM_INLINE void set_async_read_state(const Source& source, uint32_t bytes,
                                           const attnsim::PlaceIn<Source>& from) const {
    attnsim::set_state(ATTNSIM_NOC_READ, attnsim::route(id_), remote(source, from), bytes);
  }

  template <typename Source, typename Target>
  ATTNSIM_INLINE void async_read_with_state(const Source& source, const Target& target, uint32_t bytes,
                                            const attnsim::PlaceIn<Source>& from,
                                            const attnsim::PlaceIn<Target>& to) const {
    noc_async_read_with_state(attnsim::low_word(remote(source, from)), target.local(to, false), bytes, id_);
  }

  template <typename Target>
  ATTNSIM_INLINE void set_async_write_state(const Target& target, uint32_t bytes, const attnsim::PlaceIn<Target>& to,
                                            uint8_t channel = NOC_UNICAST_WRITE_VC) const {
    noc_async_write_one_packet_set_state(remote(target, to), bytes, id_, channel);
  }

  template <typename Source, typename Target>
  ATTNSIM_INLINE void async_write_with_state(const Source& source, const Target& target, uint32_t bytes,
                                             const attnsim::PlaceIn<Source>& from,
                                             const attnsim::PlaceIn<Target>& to) const {
    attnsim::start_write(attnsim::route(id_) | ATTNSIM_NOC_STATE_NODE, source.local(from, true),
                         attnsim::low_word(remote(target, to)), bytes);
  }

  ATTNSIM_INLINE void async_read_barrier() const { noc_async_read_barrier(id_); }
  ATTNSIM_INLINE void async_write_barrier() const { noc_async_write_barrier(id_); }
  ATTNSIM_INLINE void async_writes_flushed() const { noc_async_writes_flushed(id_); }
  ATTNSIM_INLINE void async_atomic_barrier() const { noc_async_atomic_barrier(id_); }
  ATTNSIM_INLINE void async_full_barrier() const { noc_async_full_barrier(id_); }

 private:
  template <typename Endpoint>
  ATTNSIM_INLINE uint64_t remote(const Endpoint& end, const attnsim::PlaceIn<Endpoint>& at) const {
    return attnsim::EndpointTraits<Endpoint>::remote(end, at, id_);
  }

  uint8_t id_;
};

template <ProgrammableCoreType kCore = ProgrammableCoreType::TENSIX>
class Semaphore {
 public:
  ATTNSIM_INLINE explicit Semaphore(uint32_t id) : address_(get_semaphore(id)) {}

  ATTNSIM_INLINE void set(uint32_t value) const { *word() = value; }
  ATTNSIM_INLINE void wait(uint32_t value) const { noc_semaphore_wait(word(), value); }
  ATTNSIM_INLINE void wait_min(uint32_t value) const { noc_semaphore_wait_min(word(), value); }
  ATTNSIM_INLINE void up(uint32_t value) const { set(*word() + value); }
  ATTNSIM_INLINE void up(const Noc& noc, uint32_t x, uint32_t y, uint32_t value,
                         uint8_t channel = NOC_UNICAST_WRITE_VC) const {
    noc_semaphore_inc(get_noc_addr(x, y, address_), value, noc.get_noc_id(), channel);
  }
  ATTNSIM_INLINE void down(uint32_t value) const {
    wait_min(value);
    set(*word() - value);
  }

  template <Noc::McastMode kMode = Noc::McastMode::EXCLUDE_SRC>
  ATTNSIM_INLINE void set_multicast(const Noc& noc, uint32_t start_x, uint32_t start_y, uint32_t end_x, uint32_t end_y,
                                    uint32_t receivers, bool linked = false) const {
    noc.async_write_multicast<kMode>(UnicastEndpoint{}, {}, sizeof(uint32_t), receivers, {0, 0, address_},
                                     {start_x, start_y, end_x, end_y, address_}, linked);
  }

 private:
  ATTNSIM_INLINE volatile uint32_t* word() const { return reinterpret_cast<volatile uint32_t*>(address_); }

  uint32_t address_;
};

}  // namespace experimental
