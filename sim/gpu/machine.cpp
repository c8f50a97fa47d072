#include "sim/run/machine.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "kernels/gpu/plan.h"
#include "models/common/systemc/scheduler_module.h"
#include "sim/gpu/autotune.h"
#include "sim/gpu/crash_guard.h"
#include "sim/gpu/profile.h"
#include "sim/gpu/snapshot.h"
#include "sim/run/memory_limit.h"
#include "sim/run/simulation.h"
#include "sim/scenario/keys.h"

namespace attnsim {
namespace {

/// The default `max_cycles` of a user's kernel: half a second on the card, ample for a test and soon reached by a loop.
constexpr Cycle kOwnKernelCycles = 1'000'000'000;

std::uint64_t result_bytes(const gpu::Program& program) {
  std::uint64_t bytes = 0;
  for (const gpu::Buffer& buffer : program.buffers) bytes += buffer.content ? 0 : buffer.bytes;
  return bytes;
}

Traffic traffic_of(const gpu::Statistics& statistics) {
  Traffic traffic = {
      .unflushed_bytes = static_cast<std::int64_t>(statistics.dirty_bytes - statistics.inherited_dirty_bytes),
      .transactions = statistics.transfers};
  for (const gpu::ChannelLoad& channel : statistics.channels) {
    traffic.dram_read_bytes += channel.read_bytes;
    traffic.dram_write_bytes += channel.write_bytes;
  }
  traffic.dram_write_bytes += traffic.unflushed_bytes;
  return traffic;
}

/// Launches of one name that follow each other are one stage, bound as the longest of them is.
std::vector<Stage> stages_of(const GpuProfile& profile) {
  std::vector<Stage> stages;
  Cycle longest = 0;
  for (std::size_t index = 0; index < profile.statistics.launches.size(); ++index) {
    const gpu::LaunchStatistics& launch = profile.statistics.launches[index];
    if (stages.empty() || stages.back().name != launch.name) {
      stages.push_back({launch.name});
      longest = 0;
    }
    Stage& stage = stages.back();
    stage.cycles += profile.cycles_of(index);
    stage.traffic.dram_read_bytes += launch.dram_read_bytes;
    stage.traffic.dram_write_bytes += launch.dram_write_bytes;
    if (profile.cycles_of(index) < longest) continue;
    longest = profile.cycles_of(index);
    stage.bound = find_gpu_bound(profile, index);
  }
  return stages.size() > 1 ? stages : std::vector<Stage>();
}

FindingKind finding_kind_of(Crash crash) {
  if (crash == Crash::kNullPointer || crash == Crash::kBadAddress) return FindingKind::kOutOfBounds;
  return crash == Crash::kNoProgress ? FindingKind::kLivelock : FindingKind::kAssert;
}

class GpuMachine final : public Machine {
 public:
  GpuMachine(const ChipFile& chip, const Scenario& scenario, Inputs& inputs, const RunRequest& request)
      : spec_(gpu::ChipSpec::from(chip)), kernel_(kernel_of(scenario, ChipFamily::kGpu)) {
    Settings settings = checked_settings(scenario, kernel_, request);
    const GpuPlanContext context = {settings, spec_, inputs};
    plan_ = is_own() ? plan_own(context) : kernel_.planner.plan(context);
    if (const std::uint32_t bytes = spec_.dram.interleave_bytes; !std::has_single_bit(bytes))
      settings.warn(fmt::format("dram_interleave_bytes is taken as {}, a power of two", std::bit_floor(bytes)));
    print_plan_warnings(settings, kernel_, request);
    if (!request.timing_only && !is_own()) check_result_bytes(result_bytes(plan_->program));
    options_ = run_options(settings, request);
    if (is_own() && !settings.has("max_cycles")) options_.max_cycles = kOwnKernelCycles;
    chip_ = std::make_unique<gpu::Chip>(spec_, plan_->program, options_);
    if (is_own()) chip_->scheduler().guard = [this](const std::function<void()>& work) { guard_own_code(work); };
  }

  SchedulerModule& scheduler() const override { return chip_->scheduler(); }
  std::vector<DramPort*> dram_ports() const override { return chip_->dram_ports(); }
  void set_sink(trace::EventSink* sink) override { chip_->world().sink = sink; }

  Result result() override {
    gpu::RunReport report = crash_ == Crash::kNone ? chip_->report() : report_crash();
    const auto profile = std::make_shared<GpuProfile>(spec_, plan_->program, std::move(report.statistics));
    Result result = {.kernel = is_own() ? "own kernel" : std::string(kernel_.name),
                     .chip = spec_.name,
                     .outline = *plan_,
                     .clock_mhz = spec_.clock_mhz,
                     .dram_peak_bytes_per_cycle = spec_.dram.peak_bytes_per_cycle,
                     .timing_only = options_.timing_only,
                     .cycles = report.cycles,
                     .traffic = traffic_of(profile->statistics),
                     .hang = std::move(report.hang),
                     .profile = profile};
    const double needed = plan_->flops();
    result.flops = needed > 0 ? needed : profile->statistics.flops;
    if (report.completed && !options_.timing_only) result.check = plan_->check(chip_->world());
    result.findings = chip_->world().races.with_races_first(chip_->world().findings.sorted());
    result.settle_status(report.ending);
    if (report.completed) result.stages = stages_of(*profile);
    result.bound = result.outline.is_staged() && report.completed ? bound_of_stages(result.stages)
                                                                  : find_gpu_bound(*profile, profile->main_launch);
    return result;
  }

  void add_to_description(const std::string& text) { plan_->description += text; }

  const trace::Catalog& catalog() const override { return chip_->world().names; }
  double clock_mhz() const override { return spec_.clock_mhz; }
  std::optional<Array> output() override { return plan_->output(chip_->world()); }
  Json snapshot(const std::string& only_core) override { return gpu_snapshot_json(*chip_, only_core); }
  std::string snapshot_text(const Json& snapshot) const override { return gpu_snapshot_text(snapshot); }
  Json dump(const std::string& request) override { return gpu_dump_json(*chip_, request); }
  void add_hardware(const Result& result, Json& json) const override {
    static_cast<const GpuProfile&>(*result.profile).add_hardware(result, json);
  }

 private:
  bool is_own() const { return kernel_.name == kKernelFile; }

  void guard_own_code(const std::function<void()>& work) {
    crash_ = run_guarded(work, &chip_->world().resumptions);
    if (crash_ != Crash::kNone) chip_->world().queue.stop();
  }

  gpu::RunReport report_crash() {
    gpu::RunReport report = chip_->abandon(finding_kind_of(crash_), crash_text(crash_));
    if (crash_ != Crash::kNullPointer || !options_.timing_only) return report;
    throw NotModelled(
        "the kernel uses a null pointer, as it does if it reads a fragment's values, which --timing-only skips; run it "
        "with values");
  }

  /// Runs the user's `plan` under the crash guard. It has no time limit, since computing expected values may take long.
  std::unique_ptr<Plan<GpuFamily>> plan_own(const GpuPlanContext& context) const {
    std::unique_ptr<Plan<GpuFamily>> plan;
    const Crash crash = run_guarded([&] { plan = kernel_.planner.plan(context); });
    if (crash == Crash::kNone) return plan;
    throw InputError(fmt::format("{}: plan() {}", context.settings.text("kernel"), crash_text(crash)));
  }

  gpu::ChipSpec spec_;
  const Kernel& kernel_;
  std::unique_ptr<Plan<GpuFamily>> plan_;
  RunOptions options_;
  std::unique_ptr<gpu::Chip> chip_;
  Crash crash_ = Crash::kNone;
};

}  // namespace

std::unique_ptr<Machine> make_gpu_machine(const ChipFile& chip, const Scenario& scenario, Inputs& inputs,
                                          const RunRequest& request) {
  const Kernel& kernel = kernel_of(scenario, ChipFamily::kGpu);
  Settings settings = checked_settings(scenario, kernel, {});
  const auto candidates = kernel.planner.candidates(GpuPlanContext{settings, gpu::ChipSpec::from(chip), inputs});
  if (candidates.empty()) return std::make_unique<GpuMachine>(chip, scenario, inputs, request);
  const Tuning tuning = autotune(scenario, candidates, [&](const Scenario& trial) {
    const Result result =
        run_apart([&] { return std::make_unique<GpuMachine>(chip, trial, inputs, RunRequest{.timing_only = true}); });
    const bool was_cut_off = std::ranges::count(result.findings, FindingKind::kLivelock, &trace::Finding::kind) != 0;
    return was_cut_off ? INFINITY : result.time_us();
  });
  auto machine = std::make_unique<GpuMachine>(chip, tuning.scenario, inputs, request);
  machine->add_to_description(tuning.text);
  return machine;
}

}  // namespace attnsim
