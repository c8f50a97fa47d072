// Chooses the cores that read the DRAM banks for a product with sharded weights.
#pragma once

#include <cstdint>
#include <vector>

#include "models/tensix/program/program.h"

namespace attnsim {

/// `count` different cores of `grid`, of which the i-th is for bank i modulo the number of banks. Each is as near to
/// its bank on NoC 0 as it can be without its data sharing a link with another bank's.
tensix::Cores bank_readers(const tensix::ChipSpec& chip, tensix::Cores grid, std::uint32_t count);

/// A virtual channel for each reader's requests. Requests that a busy bank leaves in the network would hold up another
/// bank's on the same link and channel.
std::vector<std::uint32_t> request_channels(const tensix::ChipSpec& chip, const tensix::Cores& readers);

}  // namespace attnsim
