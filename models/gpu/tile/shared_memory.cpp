#include "models/gpu/tile/shared_memory.h"

#include <fmt/core.h>

namespace attnsim::gpu {

SharedMemory::SharedMemory(const Launch& launch, bool with_bytes) : launch_(launch) {
  std::uint64_t address = 0;
  for (const SharedArray& array : launch.arrays) {
    first_stages_.push_back(addresses_.size());
    for (std::uint32_t stage = 0; stage < array.stages; ++stage, address += array.stage_bytes())
      addresses_.push_back(address);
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
  return addresses_[stage_of(where)] + std::uint64_t{where.first_row} * pitch(where) + where.first_byte;
}

std::span<std::uint8_t> SharedMemory::bytes(Shared where) {
  if (bytes_.empty()) return {};
  const std::uint64_t end = addresses_[stage_of(where)] + launch_.arrays[where.array].stage_bytes();
  return std::span(bytes_).first(end).subspan(address_of(where));
}

}  // namespace attnsim::gpu
