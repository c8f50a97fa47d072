// Doubles the block size until it no longer fits in L1.
#include <attnsim/attnsim.h>

#include <iostream>

int main() {
  attnsim::Request request;
  request.keys["kv_len"] = "1k";
  request.timing_only = true;
  try {
    for (int tiles = 4;; tiles *= 2) {
      request.keys["block_tiles"] = std::to_string(tiles);
      const attnsim::Outcome outcome = attnsim::simulate(request);
      std::cout << tiles << " tiles: " << outcome.cycles << " cycles, bound by " << outcome.bound << '\n';
    }
  } catch (const attnsim::Error& error) {
    std::cout << error.what();
    return error.kind() == attnsim::Error::Kind::kBadInput ? 0 : 1;
  }
}
