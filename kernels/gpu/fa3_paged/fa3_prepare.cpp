// The kernel that runs ahead of a varlen batch: it reads the lengths, and writes the schedule for the main kernel.
#include <bit>
#include <cstring>

#include "base/arithmetic.h"
#include "kernels/gpu/common/buffers.h"
#include "kernels/gpu/fa3_paged/fa3_work.h"

namespace attnsim::fa3 {
namespace {

using gpu::Task;

/// Estimated from the source; no measurement is behind these.
constexpr gpu::Instructions kPrepareEntry = {.alu = 30, .scalar = 30};
constexpr gpu::Instructions kChooseSplits = {.alu = 20, .special = 3, .memory = 7, .wavefronts = 7, .scalar = 60};
constexpr gpu::Instructions kMergeStep = {.memory = 2, .wavefronts = 2, .scalar = 8};
constexpr std::uint32_t kWarpSumShuffles = 5;

std::vector<std::int32_t> schedule_words(const Problem& problem) {
  const std::vector<ScheduledSequence>& order = problem.config.varlen->order();
  std::vector<std::int32_t> words(kScheduleFields * order.size());
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    const auto put = [&](ScheduleField field, std::uint32_t value) {
      words[problem.schedule_entry(field, place)] = static_cast<std::int32_t>(value);
    };
    put(ScheduleField::kSplits, order[place].splits);
    put(ScheduleField::kQueryBlocks, order[place].m_blocks);
    put(ScheduleField::kSequence, order[place].sequence);
    put(ScheduleField::kSectionHeads, order[place].section_heads);
  }
  return words;
}

/// A merge sort with a thread for each sequence. Each round is a binary search in runs twice as long.
Task sort_sequences(gpu::WarpGroup& group, std::uint32_t count) {
  const std::uint32_t threads = std::bit_ceil(ceil_div(count, kSequencesPerWarp)) * gpu::kWarpThreads;
  for (std::uint32_t round = 1; 1U << round <= threads; ++round) {
    co_await group.sync_threads();
    group.issue(kMergeStep * (round * ceil_div(threads, gpu::kGroupThreads)));
    group.stall_on_exchanges(0, round + 1);
    co_await group.sync_threads();
  }
}

Task prepare(gpu::WarpGroup& group, const Problem& problem, const std::vector<std::int32_t>& words) {
  const std::uint32_t first = group.cta() * kSequencesPerCta;
  const std::uint32_t count = std::min(problem.attention.batch - first, kSequencesPerCta);
  co_await group.allow_next_launch();
  group.issue(kPrepareEntry);
  co_await group.sync_threads();
  co_await problem.load_lengths(group, first, count);
  if (problem.config.splits > 1 && problem.attention.batch <= kSequencesPerCta) {
    group.issue(kChooseSplits * ceil_div(count, gpu::kGroupThreads));
    group.stall_on_exchanges(kWarpSumShuffles, 2);
    co_await group.sync_threads();
  }
  if (!problem.attention.is_local()) co_await sort_sequences(group, count);
  for (std::uint32_t field = 0; field < kScheduleFields; ++field) {
    const std::int64_t entry = problem.schedule_entry(static_cast<ScheduleField>(field), first);
    std::vector<std::uint8_t> bytes(count * sizeof(std::int32_t));
    std::memcpy(bytes.data(), &words[entry], bytes.size());
    group.issue({.memory = 1, .wavefronts = 1, .scalar = 4});
    const gpu::Rows target = {problem.schedule + entry * std::int64_t{sizeof(std::int32_t)}, 1,
                              static_cast<std::uint32_t>(bytes.size())};
    co_await group.write(target, bytes);
  }
}

}  // namespace

Task Problem::load_lengths(gpu::WarpGroup& group, std::uint32_t first, std::uint32_t count) const {
  std::vector<std::int32_t> entries;
  for (const std::uint32_t start : {first, attention.batch + first}) {
    for (std::uint32_t i = 0; i < count; ++i) entries.push_back(static_cast<std::int32_t>(start + i));
  }
  co_await group.look_up(lengths, 0, entries);
}

void add_prepare_launch(gpu::Program& program, Problem& problem) {
  const gpu::Attention& attention = problem.attention;
  std::vector<std::int32_t> lengths(attention.q_len.begin(), attention.q_len.end());
  lengths.insert(lengths.end(), attention.kv_len.begin(), attention.kv_len.end());
  problem.lengths = program.add(table_buffer("lengths", lengths, lengths.size()));
  // The table starts with what the kernel stores, since a timing-only run stores no bytes and must still read it.
  const std::vector<std::int32_t> words = schedule_words(problem);
  problem.schedule = program.add(table_buffer("schedule", words, words.size()));
  program.launches.push_back(
      {.name = "prepare",
       .ctas = ceil_div(attention.batch, kSequencesPerCta),
       .registers = 32,
       .body = [problem, words](gpu::WarpGroup& group) { return prepare(group, problem, words); }});
}

}  // namespace attnsim::fa3
