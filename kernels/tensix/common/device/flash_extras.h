// What the host and the extended parts of the flash kernels agree on, beyond flash_layout.h. The plan chooses a part's
// extended variant only for a run that needs it, so that plain runs pay no instruction for the rest.
#pragma once

#include "kernels/tensix/common/device/flash_layout.h"

namespace flash {

/// A tile for each row of a job's queries. Column 0 holds each query's sink, in the unit of the stored scores.
constexpr auto kSinks = static_cast<Cb>(kOutgoing + 1);

/// These follow the Shape in the common arguments.
struct Extras {
  /// 0 without a soft-cap. Else scale / cap, as a float; the stored scores are then tanh's, and `scale_bits` is the
  /// cap.
  uint32_t cap_factor_bits;
  uint32_t sink_address;       ///< 0 without sinks. Row r of the queries has page r.
  uint32_t group;              ///< Decode: consecutive rows that belong to one token.
  uint32_t chain_semaphore;    ///< Decode: the id of the first ChainSemaphore.
  uint32_t query_tiles_in_l1;  ///< Decode: the tiles are interleaved over the L1 of all cores, not over DRAM.
  uint32_t output_in_l1;
};

/// Decode: a core's third argument is the address of these, one for each of its jobs. `Job::from` is then the node
/// that supplies keys and values, or kNoCore for DRAM.
struct JobExtras {
  uint32_t next;          ///< The node that gets the keys and values in turn, or kNoCore.
  uint32_t earlier_rows;  ///< Rows of the job's first token that lie in the row of tiles before.
  uint32_t owns_tiles;    ///< No other job writes to its output tiles.
};

}  // namespace flash
