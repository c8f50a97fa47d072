#include "traces/events/event_hash.h"

#define XXH_STATIC_LINKING_ONLY  // Shows the size of XXH3_state_t.
#include <xxhash.h>

#include <array>
#include <boost/endian/conversion.hpp>

namespace attnsim::trace {
namespace {

constexpr std::size_t kHashedEventBytes = 42;

}  // namespace

struct EventHash::State {
  XXH3_state_t hash{};
  // XXH3 is several times faster on kilobytes than on one event at a time.
  std::array<unsigned char, 128 * kHashedEventBytes> pending{};
  std::size_t pending_bytes = 0;
};

EventHash::EventHash() : state_(std::make_unique<State>()) { XXH3_64bits_reset(&state_->hash); }

EventHash::~EventHash() = default;

void EventHash::record(const Event& event) {
  unsigned char* bytes = state_->pending.data() + state_->pending_bytes;
  boost::endian::store_little_u64(bytes, event.cycle);
  bytes[8] = static_cast<unsigned char>(event.kind);
  bytes[9] = event.detail;
  boost::endian::store_little_u32(bytes + 10, event.actor);
  boost::endian::store_little_u32(bytes + 14, event.site);
  boost::endian::store_little_u32(bytes + 18, event.object);
  boost::endian::store_little_u32(bytes + 22, event.other);
  boost::endian::store_little_s64(bytes + 26, event.amount);
  boost::endian::store_little_s64(bytes + 34, event.value);
  state_->pending_bytes += kHashedEventBytes;
  if (state_->pending_bytes == state_->pending.size()) {
    XXH3_64bits_update(&state_->hash, state_->pending.data(), state_->pending_bytes);
    state_->pending_bytes = 0;
  }
}

std::uint64_t EventHash::value() const {
  XXH3_state_t hash = state_->hash;
  XXH3_64bits_update(&hash, state_->pending.data(), state_->pending_bytes);
  return XXH3_64bits_digest(&hash);
}

}  // namespace attnsim::trace
