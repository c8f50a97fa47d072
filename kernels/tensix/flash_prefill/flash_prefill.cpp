// The host plan of flash_prefill: chunks of queries dealt over the grid, each walking the key blocks that it sees.
#include <fmt/core.h>

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/common/attention/flash_plan.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/workloads/attention/cache_size.h"

namespace attnsim {
namespace {

constexpr std::uint64_t kMaxChunks = 1U << 21;

class FlashPrefill final : public FlashPlan {
 public:
  explicit FlashPrefill(const TensixPlanContext& context)
      : FlashPlan(context, flash_workload(context, {.queries_fill_cache = true})) {
    Settings& settings = context.settings;
    work_.q_format = format_named(settings.choice("q_format"), "q_format");
    query_format_.data = work_.q_format;
    choose_chunk(settings);
    // The math thread needs the vector unit for a soft-cap.
    shape_.exp_on_pack = compute_.fp32_dst || work_.soft_cap != 0 ? 0 : 1;
    shape_.wide_scores = compute_.fp32_dst ? 1 : 0;
    shape_.start_slope = work_.chunk == 0 ? 1 : 0;
    shape_.end_slope = work_.causal ? 1 : 0;

    deal();
    if (!work_.causal && work_.window == 0) link_chains();
    settle_jobs(cores_.size());
    add_semaphores(flash::kChainSemaphores);
    const bool one_each = std::ranges::all_of(jobs_, [](const auto& jobs) { return jobs.size() == 1; });
    const auto head_at = [heads = work_.heads, head_rows = head_rows_](std::uint32_t tile_row, std::uint32_t /*row*/) {
      return tile_row / head_rows % heads;
    };
    build(context, "flash_prefill",
          {std::uint64_t{work_.batch} * work_.heads * head_rows_, one_each ? 1U : 2U, queries(), head_at}, false);
    if (is_like_measured_runs(settings) && work_.page_size == 0 && work_.longest_q() == work_.longest_kv())
      family = "sdpa_prefill";
    memory = memory_of_cache(work_, context.chip.dram.bank_bytes * context.chip.dram.banks);
    description = fmt::format("{}\nchunks of {} queries on {}; {}", work_.describe(), chunk_,
                              counted(cores_.size(), "core"), describe_settings());
  }

 private:
  void choose_chunk(Settings& settings) {
    constexpr std::uint32_t kWideTiles = 16;
    const std::uint32_t usual = shape_.dim_tiles + shape_.value_tiles > kWideTiles ? kTileSide : 128;
    chunk_ = settings.integer_or("q_chunk", usual);
    if (chunk_ % kTileSide != 0)
      throw InputError("q_chunk", fmt::format("q_chunk must be a multiple of 32, not {}", chunk_));
    chunk_ = std::min(chunk_, round_up(work_.longest_q(), kTileSide));
    shape_.rows = chunk_ / kTileSide;
    shape_.group_rows = shape_.rows % 2 == 0 ? 2 : 1;
    const std::uint32_t chunks = ceil_div(work_.longest_q(), chunk_);
    head_rows_ = chunks * shape_.rows;
    if (std::uint64_t{chunks} * work_.batch * work_.heads > kMaxChunks)
      throw InputError(fmt::format("this shape has more than the limit of {} chunks; raise q_chunk", kMaxChunks));
  }

  flash::Job chunk_job(std::uint32_t sequence, std::uint32_t head, std::uint32_t chunk) const {
    const std::uint32_t first = chunk * chunk_;
    const std::uint32_t count = std::min(chunk_, work_.q_len[sequence] - first);
    if (work_.end_of_chunk(sequence, first) < first + count) {
      throw NotModelled(
          fmt::format("flash_prefill does not model chunked attention whose chunk ({}) ends within a q_chunk ({}); "
                      "kernel=flash_decode does",
                      work_.chunk, chunk_));
    }
    flash::Job job = job_for(sequence, head / work_.group(), first, count);
    job.query_row = (sequence * work_.heads + head) * head_rows_ + chunk * shape_.rows;
    return job;
  }

  /// Causal chunks go in pairs, an early one with a late one, so that every pair is as much work.
  void deal() {
    std::vector<std::vector<flash::Job>> shares;
    for (std::uint32_t sequence = 0; sequence < work_.batch; ++sequence) {
      const std::uint32_t chunks = ceil_div(work_.q_len[sequence], chunk_);
      for (std::uint32_t head = 0; head < work_.heads; ++head) {
        for (std::uint32_t chunk = 0; chunk < (work_.causal ? ceil_div(chunks, 2U) : chunks); ++chunk) {
          shares.push_back({chunk_job(sequence, head, chunk)});
          const std::uint32_t mirror = chunks - 1 - chunk;
          if (work_.causal && mirror != chunk) shares.back().push_back(chunk_job(sequence, head, mirror));
        }
      }
    }
    auto share = shares.begin();
    for (std::size_t core = 0; core < cores_.size(); ++core) {
      const std::size_t count = shares.size() / cores_.size() + (core < shares.size() % cores_.size() ? 1 : 0);
      for (std::size_t i = 0; i < count; ++i, ++share)
        jobs_[core].insert(jobs_[core].end(), share->begin(), share->end());
    }
  }

  /// Neighbours that begin on the same head pass its keys and values along, for as long as both stay on it.
  void link_chains() {
    const auto head_of = [&](const flash::Job& job) { return job.query_row / head_rows_; };
    for (std::size_t core = 1; core < cores_.size(); ++core) {
      std::vector<flash::Job>& senders = jobs_[core - 1];
      std::vector<flash::Job>& receivers = jobs_[core];
      for (std::size_t i = 0; i < std::min(senders.size(), receivers.size()); ++i) {
        if (head_of(receivers[i]) != head_of(senders.front())) break;
        senders[i].to = node_of(core);
        receivers[i].from = node_of(core - 1);
      }
    }
  }

  std::shared_ptr<const Content> queries() const {
    return tile_content(query_format_, [query = work_.query, heads = work_.heads, head_rows = head_rows_,
                                        width = shape_.dim_tiles](std::uint64_t index, Tile& tile) {
      const std::uint64_t head = index / width / head_rows;
      query.read_tile(head / heads, head % heads, index / width % head_rows * kTileSide, index % width, tile);
    });
  }

  OutputRow output_row(std::uint32_t sequence, std::uint32_t head, std::uint32_t query) const override {
    return output_at((std::uint64_t{sequence} * work_.heads + head) * head_rows_ + query / kTileSide,
                     query % kTileSide);
  }

  std::uint32_t chunk_ = 0;
  std::uint32_t head_rows_ = 0;  ///< Rows of tiles that one head's queries take.
};

}  // namespace

Kernel flash_prefill_tensix_kernel() {
  using namespace keys;
  const std::vector<Key> own = {
      shape("q_len", find_key(attention_keys(), "q_len")->type, "",
            "Queries, the last positions of each sequence; kv_len unless given"),
      tuning("q_chunk", integer(kTileSide, 1 << 16), "",
             "Queries in a chunk, a multiple of 32; 128 by default, 32 for wide heads"),
      storage("q_format", one_of({"bf16", "bfp8_b"}), "bf16", "The format of the queries and the output")};
  return {"flash_prefill", "Flash attention for many queries: chunks of them are dealt over the whole chip",
          joined({flash_keys(), own}), Planner::of<FlashPrefill>()};
}

}  // namespace attnsim
