// A part of a file, which the system reads from disk only as far as it is looked at.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace attnsim {

/// The bytes live as long as the pointer. `size` must not be 0. Throws InputError, also if the file ends too early.
std::shared_ptr<const std::string_view> mapped_part(const std::string& path, std::uint64_t offset, std::uint64_t size);

}  // namespace attnsim
