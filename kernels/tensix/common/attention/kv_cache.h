// The KV cache of the flash kernels: rows of tiles, flat or paged, interleaved over the DRAM banks.
#pragma once

#include "kernels/workloads/attention/workload.h"
#include "models/tensix/program/program.h"

namespace attnsim {

class KvCache {
 public:
  /// Every sequence is padded to whole blocks. Throws InputError if the keys alone exceed the chip's DRAM.
  KvCache(const Workload& work, const tensix::ChipSpec& chip, std::uint32_t block_tiles, bool in_runs);

  /// Rows that lie together in one bank; 0 if single tiles are interleaved.
  std::uint32_t run_tiles() const { return run_tiles_; }
  std::uint32_t page_tiles() const { return page_tiles_; }
  /// The row of tiles that holds a position.
  std::uint64_t tile_row_of(std::uint32_t sequence, std::uint32_t kv_head, std::uint32_t position) const;
  /// What a job gives the reader to find a head by.
  std::uint32_t head_key(std::uint32_t sequence, std::uint32_t kv_head) const;
  tensix::Buffer buffer(std::string name, const Tensor& tensor) const;
  /// A page for each sequence. Only for a paged cache.
  tensix::Buffer page_tables() const;

 private:
  void follow_table(const PageTable& table);

  std::uint32_t batch_;
  std::uint32_t kv_heads_;
  DataFormat format_;
  bool paged_;
  std::uint32_t page_tiles_;  ///< A flat cache is one page for each sequence.
  std::uint32_t run_tiles_ = 0;
  std::uint32_t most_pages_ = 0;
  std::vector<std::vector<std::uint32_t>> pages_;  ///< Of each sequence.
  std::shared_ptr<std::vector<PageTable::Place>> owners_ = std::make_shared<std::vector<PageTable::Place>>();
};

}  // namespace attnsim
