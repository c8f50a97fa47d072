// What the plans of flash_decode and flash_prefill share. Each deals its jobs to the cores; this builds the program.
#pragma once

#include <functional>
#include <set>
#include <string_view>

#include "kernels/tensix/common/attention/attention_plan.h"
#include "kernels/tensix/common/attention/kv_cache.h"
#include "kernels/tensix/common/device/flash_layout.h"

namespace attnsim {

class FlashPlan : public AttentionPlan {
 public:
  /// Lets a layer make room for its other stages before addresses are assigned. It may also give "queries" and "output"
  /// fixed addresses, in DRAM or interleaved over L1.
  using Settle = std::function<void(tensix::Program&)>;

  /// "queries", "keys", "values", "page_tables" or "output"; null if the program has none.
  const tensix::Buffer* find_buffer(std::string_view name) const;
  const KvCache& cache() const { return cache_; }

 protected:
  /// The queries, as rows of tiles. The output has the same rows and format.
  struct Queries {
    std::uint64_t rows;
    std::uint32_t buffered_jobs;
    std::shared_ptr<const Content> content;
    std::function<std::uint32_t(std::uint32_t tile_row, std::uint32_t row)> head_at;  ///< Any head, for padding.
  };

  FlashPlan(const TensixPlanContext& context, Workload work);

  /// A job of all the keys that `queries` consecutive queries see.
  flash::Job job_for(std::uint32_t sequence, std::uint32_t kv_head, std::uint32_t first_query,
                     std::uint32_t queries) const;
  /// How a job names one of `cores_`.
  std::uint32_t node_of(std::size_t core) const;
  /// Drops the cores that have no job. Call it once the jobs are dealt, and before adding anything to `cores_`.
  void settle_jobs(std::uint32_t readers);
  /// Adds a circular buffer of bf16 tiles as high as the queries'.
  void add_scratch(flash::Cb index, std::string name, std::uint64_t pages);
  void add_semaphores(std::uint32_t count);
  /// Adds the buffers and the kernels. `adds_by_passes`: the compute kernel needs kRescaled and kProduct.
  void build(const TensixPlanContext& context, std::string_view folder, Queries queries, bool adds_by_passes,
             const Settle& settle = {});
  OutputRow output_at(std::uint64_t tile_row, std::uint32_t row) const;
  std::string describe_settings() const;
  /// Whether the sequences and the reader are of the kind in the tables of tt-metal's kernels.
  bool is_like_measured_runs(Settings& settings) const;

  const tensix::ChipSpec& chip_;
  flash::Shape shape_;
  KvCache cache_;
  TileFormat query_format_;
  tensix::Cores cores_;
  std::vector<std::vector<flash::Job>> jobs_;              ///< For each of `cores_`.
  std::vector<std::vector<flash::JobExtras>> job_extras_;  ///< The same, or empty if the kernel has none.
  flash::Extras extras_{};
  std::set<std::string_view> extended_parts_;  ///< Those that run as PART_extended.

 private:
  void add_circular_buffers(std::uint32_t buffered_jobs, bool adds_by_passes);
  void add_operands(Queries queries);
  void add_sinks(const Queries& queries);
  void choose_extended_parts();
  void add_job_lists();

  std::uint32_t cb_blocks_;
  std::uint32_t most_blocks_ = 0;
};

/// From the keys. Throws InputError or NotModelled.
Workload flash_workload(const TensixPlanContext& context, WorkloadDefaults defaults = {});

/// The keys of both kernels.
std::vector<Key> flash_keys();

}  // namespace attnsim
