#include "models/gpu/sm/shared_memory.h"

#include <fmt/core.h>

namespace attnsim::gpu {
namespace {

bool overlap(const Shared& a, const Shared& b) {
  return a.first_row < b.first_row + b.rows && b.first_row < a.first_row + a.rows &&
         a.first_byte < b.first_byte + b.bytes && b.first_byte < a.first_byte + a.bytes;
}

bool encloses(const Shared& outer, const Shared& inner) {
  return outer.first_row <= inner.first_row && inner.first_row + inner.rows <= outer.first_row + outer.rows &&
         outer.first_byte <= inner.first_byte && inner.first_byte + inner.bytes <= outer.first_byte + outer.bytes;
}

}  // namespace

SharedMemory::SharedMemory(const Launch& launch, bool with_bytes) : launch_(launch) {
  std::uint64_t address = 0;
  for (const SharedArray& array : launch.arrays) {
    first_stages_.push_back(stages_.size());
    for (std::uint32_t stage = 0; stage < array.stages; ++stage, address += array.stage_bytes())
      stages_.push_back({address});
  }
  if (with_bytes) bytes_.assign(address, 0xFF);
}

bool SharedMemory::holds(Shared where) const {
  if (where.array >= launch_.arrays.size()) return false;
  const SharedArray& array = launch_.arrays[where.array];
  return where.stage < array.stages && where.rows > 0 && where.bytes > 0 &&
         std::uint64_t{where.first_row} + where.rows <= array.rows &&
         std::uint64_t{where.first_byte} + where.bytes <= array.row_bytes;
}

std::string SharedMemory::name_of(Shared where) const {
  const SharedArray& array = launch_.arrays[where.array];
  return array.stages > 1 || where.stage > 0 ? fmt::format("'{}[{}]'", array.name, where.stage)
                                             : fmt::format("'{}'", array.name);
}

std::uint64_t SharedMemory::address_of(Shared where) const {
  return stages_[index_of(where)].address + std::uint64_t{where.first_row} * pitch(where) + where.first_byte;
}

std::span<std::uint8_t> SharedMemory::bytes(Shared where) {
  if (bytes_.empty()) return {};
  const std::uint64_t end = stages_[index_of(where)].address + launch_.arrays[where.array].stage_bytes();
  return std::span(bytes_).first(end).subspan(address_of(where));
}

std::optional<SharedAccess> SharedMemory::record(const SharedAccess& access, const Knowledge& known) {
  std::vector<SharedAccess>& accesses = stages_[index_of(access.where)].accesses;
  std::optional<SharedAccess> conflict;
  std::erase_if(accesses, [&](const SharedAccess& earlier) {
    if (!overlap(earlier.where, access.where)) return false;
    if (!conflict && (is_write(earlier.touch) || is_write(access.touch)) && !known.covers(earlier.over))
      conflict = earlier;
    const bool outdated =
        is_write(access.touch) || (!is_write(earlier.touch) && earlier.over.strand == access.over.strand);
    return outdated && encloses(access.where, earlier.where);
  });
  accesses.push_back(access);
  return conflict;
}

const SharedAccess* SharedMemory::last_write(Shared where) const {
  const SharedAccess* last = nullptr;
  for (const SharedAccess& access : stages_[index_of(where)].accesses) {
    if (is_write(access.touch) && overlap(access.where, where)) last = &access;
  }
  return last;
}

}  // namespace attnsim::gpu
