#include "sim/run/machine.h"

#include <nlohmann/json.hpp>

#include "kernels/tensix/common/output_audit.h"
#include "sim/run/memory_limit.h"
#include "sim/scenario/keys.h"
#include "sim/tensix/profile.h"
#include "sim/tensix/snapshot.h"

namespace attnsim {
namespace {

/// The default `max_cycles` of a user's kernels: ample for a test, and soon reached by an endless loop. It falls with
/// the number of cores, since each costs host time.
Cycle patience_with(const tensix::Program& program) {
  std::size_t cores = 1;
  for (const tensix::Program& launch : program.launches()) {
    for (const tensix::KernelSpec& kernel : launch.kernels) cores = std::max(cores, kernel.cores.size());
  }
  return std::max<Cycle>(500'000'000 / cores, 50'000'000);
}

std::uint64_t result_bytes(const tensix::Program& program) {
  std::uint64_t bytes = 0;
  for (const tensix::Buffer& buffer : program.buffers) {
    if (!buffer.content) bytes += buffer.pages * buffer.page_bytes;
  }
  return bytes;
}

Traffic traffic_of(const tensix::Statistics& statistics) {
  Traffic traffic = {.transactions = statistics.transfers};
  for (const tensix::BankStatistics& bank : statistics.banks) {
    traffic.dram_read_bytes += bank.read_bytes;
    traffic.dram_write_bytes += bank.write_bytes;
  }
  return traffic;
}

Stage stage_of(tensix::StageStatistics stage, std::uint32_t chip_cores) {
  const auto profile = std::make_shared<TensixProfile>();
  profile->statistics = std::move(stage.statistics);
  return {std::move(stage.name), stage.cycles, traffic_of(profile->statistics),
          find_bound({.cycles = stage.cycles, .profile = profile}, chip_cores)};
}

class TensixMachine final : public Machine {
 public:
  TensixMachine(const ChipFile& chip, const Scenario& scenario, Inputs& inputs, const RunRequest& request)
      : spec_(tensix::ChipSpec::from(chip)), kernel_(kernel_of(scenario, ChipFamily::kTensix)) {
    Settings settings = checked_settings(scenario, kernel_, request);
    plan_ = kernel_.planner.plan(TensixPlanContext{settings, spec_, inputs});
    print_plan_warnings(settings, kernel_, request);
    // A kernel with no arithmetic of its own may touch little of a large buffer.
    if (!request.timing_only && plan_->flops() > 0) check_result_bytes(result_bytes(plan_->program));
    options_ = run_options(settings, request);
    const bool own_code = has_own_code(settings, kernel_);
    // A run of built-in code for its timing alone has no use for the slowest of the checks.
    const bool skips_ordering = kernel_.reuses_addresses || (request.timing_only && !own_code);
    if (skips_ordering && !settings.is_given("check_ordering")) options_.check_ordering = false;
    if (own_code) plan_->family.clear();
    if (own_code && !settings.has("max_cycles")) options_.max_cycles = patience_with(plan_->program);
    chip_ = std::make_unique<tensix::Chip>(spec_, plan_->program, options_);
  }

  SchedulerModule& scheduler() const override { return chip_->scheduler(); }
  std::vector<DramPort*> dram_ports() const override { return chip_->dram_ports(); }
  void set_sink(trace::EventSink* sink) override { chip_->world().sink = sink; }

  Result result() override {
    tensix::RunReport report = chip_->report();
    const auto profile = std::make_shared<TensixProfile>();
    profile->statistics = std::move(report.statistics);
    profile->l1_map = l1_map(spec_, chip_->program(), profile->slowest_core().core);
    profile->l1_map_text = l1_map_text(spec_, profile->l1_map);
    Result result = {.kernel = std::string(kernel_.name),
                     .chip = spec_.name,
                     .outline = *plan_,
                     .clock_mhz = spec_.clock_mhz,
                     .dram_peak_bytes_per_cycle = spec_.dram.peak_bytes_per_cycle * spec_.dram.banks,
                     .timing_only = options_.timing_only,
                     .cycles = report.cycles,
                     .traffic = traffic_of(profile->statistics),
                     .hang = std::move(report.hang),
                     .profile = profile};
    if (report.ending != Ending::kStopped) {
      plan_->inspect(*chip_);
      if (!options_.timing_only) result.check = plan_->check(*chip_);
      if (result.check && !result.check->passed) OutputAudit(*chip_, true).note_oddities();
    }
    result.flops = plan_->flops();
    result.findings = chip_->world().findings.sorted();
    result.zones = std::move(chip_->world().zones);
    result.settle_status(report.ending);
    for (tensix::StageStatistics& stage : report.stages)
      result.stages.push_back(stage_of(std::move(stage), spec_.core_count()));
    result.bound = result.stages.empty() ? find_bound(result, spec_.core_count()) : bound_of_stages(result.stages);
    return result;
  }

  const trace::Catalog& catalog() const override { return chip_->world().names; }
  double clock_mhz() const override { return spec_.clock_mhz; }
  std::optional<Array> output() override { return plan_->output(*chip_); }
  Json snapshot(const std::string& only_core) override { return snapshot_json(*chip_, only_core); }
  std::string snapshot_text(const Json& snapshot) const override { return attnsim::snapshot_text(snapshot); }
  Json dump(const std::string& request) override { return dump_json(*chip_, request); }
  void add_hardware(const Result& result, Json& json) const override {
    add_tensix_hardware(spec_, plan_->program, result, json);
  }

 private:
  tensix::ChipSpec spec_;
  const Kernel& kernel_;
  std::unique_ptr<TensixPlan> plan_;
  RunOptions options_;
  std::unique_ptr<tensix::Chip> chip_;
};

}  // namespace

std::unique_ptr<Machine> make_tensix_machine(const ChipFile& chip, const Scenario& scenario, Inputs& inputs,
                                             const RunRequest& request) {
  return std::make_unique<TensixMachine>(chip, scenario, inputs, request);
}

}  // namespace attnsim
