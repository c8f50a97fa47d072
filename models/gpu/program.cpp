#include "models/gpu/program.h"

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "models/gpu/names.h"

namespace attnsim::gpu {
namespace {

constexpr std::uint32_t kMbarrierBytes = 8;
constexpr std::uint32_t kRegisterGranule = 8;
constexpr std::uint32_t kMaxRegisters = 255;
constexpr std::uint32_t kMaxNamedBarriers = 15;
constexpr std::uint64_t kMaxCtas = std::uint64_t{1} << 26;

std::uint64_t barrier_count(const Launch& launch, bool named) {
  std::uint64_t count = 0;
  for (const BarrierArray& barrier : launch.barriers) count += barrier.named == named ? barrier.stages : 0;
  return count;
}

void check_launch(const Launch& launch, const ChipSpec& chip) {
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("{} cannot launch on {}: {}", launch.name, chip.name, why));
  };
  if (!launch.body) refuse("it has no body");
  if (launch.ctas == 0 || launch.ctas > kMaxCtas)
    refuse(fmt::format("it has {} CTAs, and the limits are 1 and {}", launch.ctas, kMaxCtas));
  if (launch.groups.empty() || launch.groups.size() > Names::kMaxGroups)
    refuse(fmt::format("a CTA has 1 to {} warp groups", Names::kMaxGroups));
  if (launch.registers == 0 || launch.registers > kMaxRegisters)
    refuse(fmt::format("a thread has 1 to {} registers, not {}", kMaxRegisters, launch.registers));
  if (barrier_count(launch, true) > kMaxNamedBarriers)
    refuse(fmt::format("a CTA has {} named barriers of its own", kMaxNamedBarriers));
  if (barrier_count(launch, false) > Names::kMaxMbarriers)
    refuse(fmt::format("attnsim's limit is {} mbarriers in a CTA", Names::kMaxMbarriers));
  for (const BarrierArray& barrier : launch.barriers) {
    if (barrier.threads == 0) refuse(fmt::format("barrier '{}' expects no thread", barrier.name));
  }
  const Footprint footprint = footprint_of(launch, chip);
  if (footprint.shared_bytes > chip.shared_bytes_per_cta) {
    refuse(fmt::format("out of shared memory: a CTA needs {} B, and may have {}\n{}", footprint.shared_bytes,
                       chip.shared_bytes_per_cta, shared_map_text(launch)));
  }
  if (footprint.ctas_per_sm == 0) refuse(fmt::format("one CTA needs more {} than an SM has", footprint.limited_by));
}

}  // namespace

Footprint footprint_of(const Launch& launch, const ChipSpec& chip) {
  Footprint footprint = {.shared_bytes = kMbarrierBytes * barrier_count(launch, false),
                         .threads = static_cast<std::uint32_t>(launch.groups.size() * kGroupThreads),
                         .ctas_per_sm = chip.ctas_per_sm,
                         .limited_by = "CTA slots"};
  for (const SharedArray& array : launch.arrays) footprint.shared_bytes += array.stage_bytes() * array.stages;
  footprint.registers = footprint.threads * round_up(launch.registers, kRegisterGranule);
  const auto limit = [&](std::uint64_t available, std::uint64_t needed, std::string_view what) {
    if (needed == 0 || available / needed >= footprint.ctas_per_sm) return;
    footprint.ctas_per_sm = available / needed;
    footprint.limited_by = what;
  };
  limit(chip.threads_per_sm, footprint.threads, "threads");
  limit(chip.registers_per_sm, footprint.registers, "registers");
  limit(chip.shared_bytes_per_sm, footprint.shared_bytes + chip.shared_reserved_bytes, "shared memory");
  return footprint;
}

std::string shared_map_text(const Launch& launch) {
  std::string text;
  std::uint64_t address = 0;
  for (const SharedArray& array : launch.arrays) {
    text += fmt::format("{}  {:#08x}{:>10} B  '{}': {} x {} rows of {} B", text.empty() ? "" : "\n", address,
                        array.stage_bytes() * array.stages, array.name, array.stages, array.rows, array.row_bytes);
    address += array.stage_bytes() * array.stages;
  }
  return text;
}

void check_fits(const Program& program, const ChipSpec& chip) {
  const std::uint32_t most = chip.sms <= Names::kRoundSms ? Names::kMaxLaunches : Names::kRoundLaunches;
  if (program.launches.empty() || program.launches.size() > most)
    throw InputError(fmt::format("a run has 1 to {} launches, not {}", most, program.launches.size()));
  if (program.buffers.size() > Names::kMaxBuffers)
    throw InputError(fmt::format("a run has at most {} buffers", Names::kMaxBuffers));
  double bytes = 0;
  for (const Buffer& buffer : program.buffers) bytes += static_cast<double>(buffer.bytes);
  if (bytes > static_cast<double>(chip.dram.bytes)) {
    throw InputError(fmt::format("the buffers take {:.1f} GB, and {} has {:.1f}", bytes / 1e9, chip.name,
                                 static_cast<double>(chip.dram.bytes) / 1e9));
  }
  for (const Launch& launch : program.launches) check_launch(launch, chip);
}

}  // namespace attnsim::gpu
