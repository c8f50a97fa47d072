#include "kernels/gpu/fa3_paged/fa3_work.h"

#include <bit>

#include "base/arithmetic.h"
#include "base/error.h"

namespace attnsim::fa3 {
namespace {

WorkTile varlen_tile(const Problem& problem, std::uint64_t index) {
  const VarlenSchedule& schedule = *problem.config.varlen;
  const ScheduledSequence& one = schedule.order()[schedule.place_of(index)];
  const std::uint64_t within = index - one.first_tile;
  const bool longest_first = problem.config.masked;
  if (!longest_first || one.splits > 1) {
    const std::uint32_t m_block = within % one.m_blocks;
    const std::uint64_t rest = within / one.m_blocks;
    return problem.tile_at(one.sequence, rest / one.splits, longest_first ? one.m_blocks - 1 - m_block : m_block,
                           rest % one.splits);
  }
  const std::uint64_t section_tiles = std::uint64_t{one.section_heads} * one.m_blocks;
  const std::uint32_t first_head = within / section_tiles * one.section_heads;
  const std::uint32_t width =
      std::min(one.section_heads, problem.attention.heads / problem.rows_per_token() - first_head);
  const std::uint64_t in_section = within % section_tiles;
  return problem.tile_at(one.sequence, first_head + in_section % width, one.m_blocks - 1 - in_section / width, 0);
}

}  // namespace

std::uint32_t Problem::m_blocks() const {
  return ceil_div<std::uint64_t>(std::uint64_t{attention.longest_q} * rows_per_token(), config.block_m);
}

std::uint64_t Problem::tile_count() const {
  if (config.varlen) return config.varlen->tile_count();
  return std::uint64_t{m_blocks()} * (attention.heads / rows_per_token()) * attention.batch * config.splits;
}

WorkTile Problem::tile(std::uint64_t index) const {
  if (config.varlen) return varlen_tile(*this, index);
  const std::uint32_t heads = attention.heads / rows_per_token();
  const std::uint64_t blocks = m_blocks();
  if (config.scheduler != Scheduler::kDynamicPersistent) {
    const std::uint64_t rest = index / blocks;
    return tile_at(rest / heads / config.splits, rest % heads, index % blocks, rest / heads % config.splits);
  }
  // Longest first, within sections of heads whose K and V stay in L2 together.
  constexpr std::uint64_t kSectionBytes = 32 << 20;
  const std::uint64_t head_bytes = std::uint64_t{std::ranges::max(attention.kv_len)} * attention.token_bytes();
  const std::uint64_t section_heads =
      std::bit_floor(std::max<std::uint64_t>(kSectionBytes / head_bytes, 1)) * attention.group() / rows_per_token();
  const std::uint64_t split_blocks = blocks * config.splits;
  const std::uint64_t first_head = index / (section_heads * split_blocks) * section_heads;
  const std::uint64_t within = index % (section_heads * split_blocks);
  const std::uint64_t width = std::min(section_heads, std::uint64_t{heads} * attention.batch - first_head);
  const std::uint64_t head = first_head + within % width;
  return tile_at(head / heads, head % heads, blocks - 1 - within / width % blocks, within / width / blocks);
}

WorkTile Problem::tile_at(std::uint32_t sequence, std::uint32_t head, std::uint32_t m_block,
                          std::uint32_t split) const {
  WorkTile tile = {sequence, head, split, m_block * config.block_m};
  const std::uint64_t rows = std::uint64_t{attention.q_len[sequence]} * rows_per_token();
  if (tile.first_row >= rows) return tile;
  tile.rows = std::min<std::uint64_t>(rows - tile.first_row, config.block_m);
  // Blocks are counted from the end of the padding.
  const std::uint32_t first =
      (attention.visible(sequence, token_of(tile, 0)).first - attention.left_pad) / config.block_n;
  const std::uint32_t end = ceil_div<std::int64_t>(
      attention.visible(sequence, token_of(tile, tile.rows - 1)).second - attention.left_pad, config.block_n);
  const std::uint32_t each = ceil_div(end - first, config.splits_of(sequence));
  tile.first_block = first + split * each;
  tile.end_block = std::min(tile.first_block + each, end);
  return tile;
}

void add_launches(gpu::Program& program, Problem problem, std::uint32_t sms) {
  constexpr std::uint64_t kMostTiles = 1U << 26;
  const gpu::Attention& attention = problem.attention;
  if (problem.tile_count() > kMostTiles || std::uint64_t{attention.longest_q} * problem.rows_per_token() > INT32_MAX)
    throw InputError("the problem has more than 2^26 work tiles, or 2^31 rows in a head");
  const bool is_split = problem.config.splits > 1;
  const std::uint64_t rows = problem.partial_row(problem.config.most_splits(), 0, 0, 0);
  problem.log_sums = program.add({.name = "log_sums", .bytes = rows * sizeof(float), .written_once = true});
  problem.tile_counter = program.add({.name = "tile_counter", .bytes = sizeof(std::int32_t)});
  if (problem.config.most_splits() > 1) {
    problem.partial_output = program.add(
        {.name = "partial_out", .bytes = rows * attention.v_head_dim * sizeof(float), .written_once = true});
  }
  if (problem.config.varlen) add_prepare_launch(program, problem);
  program.launches.push_back(forward_launch(problem, sms));
  if (is_split) program.launches.push_back(combine_launch(problem));
}

}  // namespace attnsim::fa3
