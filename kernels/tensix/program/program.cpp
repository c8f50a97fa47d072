// The plan of a `program:` scenario: the user's own kernels, with the buffers and host script that they describe.
#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <regex>
#include <set>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/common/parts.h"
#include "kernels/tensix/program/arguments.h"
#include "kernels/tensix/program/buffers.h"
#include "kernels/tensix/toolchain/macros.h"
#include "models/tensix/program/abi.h"
#include "models/tensix/program/layout.h"

namespace attnsim {
namespace {

using namespace user_program;
using tensix::HostStep;
using tensix::Unit;

Entry root_of(const Settings& settings) {
  if (settings.program() == nullptr) throw InputError("kernel=program needs a `program:` in the scenario");
  return {*settings.program(), "program", {"buffers", "circular_buffers", "semaphores", "kernels", "host", "tt_metal"}};
}

/// Whether the kernels are written for a tt-metal from before it took up names such as `copy_init` and `Noc`.
bool is_for_earlier_tt_metal(const Entry& root) {
  if (!root.has("tt_metal")) return false;
  const std::string month = root.text("tt_metal");
  if (!std::regex_match(month, std::regex(R"(20\d\d-(0[1-9]|1[0-2]))")))
    root.fail("tt_metal", fmt::format("must be a year and a month, such as 2026-04, not '{}'", month));
  return month <= "2026-01";
}

/// Refuses two things in one place: a buffer index, semaphore id or processor of a core.
class Claims {
 public:
  void take(const Entry& entry, const std::string& what, const tensix::Cores& cores) {
    for (const tensix::CoreCoord core : cores) {
      if (!taken_.emplace(what, core.name()).second)
        throw InputError(entry.path(),
                         fmt::format("{}: {} of core {} is already taken", entry.path(), what, core.name()));
    }
  }

 private:
  std::set<std::pair<std::string, std::string>> taken_;
};

void warn_of_idle_fields(const Entry& host_step, Settings& settings) {
  if (!host_step.has("write")) host_step.warn_if_given({"words"}, "without a write", settings);
  if (!host_step.has("wait")) {
    host_step.warn_if_given({"equals", "at_least"}, "without a wait", settings);
  } else if (host_step.has("at_least")) {
    host_step.warn_if_given({"equals"}, "beside at_least", settings);
  }
  if (host_step.has("delay")) host_step.warn_if_given({"cores"}, "on a delay", settings);
}

class UserProgram final : public TensixPlan {
 public:
  explicit UserProgram(const TensixPlanContext& context)
      : chip_(context.chip), root_(root_of(context.settings)), buffers_(root_, context, program) {
    read_circular_buffers();
    for (const Entry& entry : root_.list("semaphores", {"id", "cores", "initial"})) {
      program.semaphores.push_back({entry.integer("id", 0, ATTNSIM_SEMAPHORES - 1), entry.cores("cores", chip_),
                                    entry.has("initial") ? entry.integer("initial", 0, UINT32_MAX) : 0});
      claims_.take(entry, fmt::format("semaphore {}", program.semaphores.back().id), program.semaphores.back().cores);
    }
    assign_addresses(chip_, program);
    for (const Entry& entry : root_.list("host", {"cores", "write", "words", "wait", "equals", "at_least", "delay",
                                                  "wait_exit", "relaunch", "before_launch"})) {
      read_host_step(entry);
      warn_of_idle_fields(entry, context.settings);
    }
    read_kernels(context);
  }

  std::optional<Check> check(tensix::Chip& chip) const override { return buffers_.check(chip); }
  std::optional<Array> output(tensix::Chip& chip) const override { return buffers_.output(chip); }

 private:
  void read_circular_buffers() {
    for (const Entry& entry : root_.list(
             "circular_buffers", {"index", "name", "cores", "pages", "page_bytes", "format", "tile", "shares"})) {
      tensix::CircularBufferSpec buffer = {.index = entry.integer("index", 0, chip_.circular_buffers - 1),
                                           .format = entry.tile_format()};
      buffer.name = entry.text_or("name", fmt::format("c_{}", buffer.index));
      buffer.cores = entry.cores("cores", chip_);
      buffer.pages = entry.integer("pages", 1, UINT16_MAX);
      buffer.page_bytes = entry.has("page_bytes") ? entry.integer("page_bytes", 1, INT32_MAX) : buffer.format.bytes();
      if (entry.has("shares")) buffer.shares = entry.integer("shares", 0, chip_.circular_buffers - 1);
      claims_.take(entry, fmt::format("circular buffer {}", buffer.index), buffer.cores);
      program.circular_buffers.push_back(std::move(buffer));
    }
  }

  void read_host_step(const Entry& entry) {
    using enum HostStep::Kind;
    const std::array actions = {entry.has("write"), entry.has("wait"), entry.has("delay"), entry.flag("wait_exit"),
                                entry.flag("relaunch")};
    if (std::ranges::count(actions, true) != 1)
      throw InputError(entry.path() + " must have one of write, wait, delay, wait_exit and relaunch");
    if (entry.flag("before_launch") && !entry.has("write")) entry.fail("before_launch", "applies to a write only");
    if (entry.has("delay"))
      return program.script.push_back({.kind = kDelay, .value = entry.integer("delay", 0, UINT32_MAX)});
    const tensix::Cores cores = entry.cores("cores", chip_);
    for (std::uint32_t index = 0; index < cores.size(); ++index) {
      const ArgumentScope scope = {chip_, program, cores[index], index};
      const auto word = [&](const std::string& field) {
        return evaluate(entry.text(field), scope, entry.path_of(field));
      };
      HostStep action = {.kind = entry.flag("relaunch") ? kRelaunch : kWaitExit, .core = cores[index]};
      if (entry.has("write")) {
        action = {kWrite, action.core, word("write"), 0, evaluate(entry.texts("words"), scope, entry.path_of("words"))};
        if (action.words.empty()) entry.fail("words", "is missing");
      } else if (entry.has("wait")) {
        const bool exact = !entry.has("at_least");
        action = {exact ? kWaitEqual : kWaitAtLeast, action.core, word("wait"), word(exact ? "equals" : "at_least")};
      }
      if (action.address % 4 != 0 ||
          action.address + 4 * std::max<std::uint64_t>(action.words.size(), 1) > chip_.l1_bytes) {
        throw InputError(entry.path(),
                         fmt::format("{}: {:#x} is not the address of a word in L1", entry.path(), action.address));
      }
      (entry.flag("before_launch") ? program.setup : program.script).push_back(std::move(action));
    }
  }

  tensix::KernelSpec read_kernel(const Entry& entry) {
    const std::string processor = entry.choice("processor", {"brisc", "ncrisc", "compute"});
    const bool computes = processor == "compute";
    for (const char* field :
         computes ? std::vector{"noc"} : std::vector{"fidelity", "fp32_dst", "dst_full_sync", "math_approx"}) {
      if (entry.has(field)) entry.fail(field, "does not apply to a kernel on " + processor);
    }
    const Unit mover = processor == "brisc" ? Unit::kBrisc : Unit::kNcrisc;
    tensix::KernelSpec kernel = {.first_unit = computes ? Unit::kTrisc0 : mover, .cores = entry.cores("cores", chip_)};
    claims_.take(entry, processor, kernel.cores);
    kernel.compute = {fidelity_named(entry.text_or("fidelity", "HiFi4"), entry.path_of("fidelity")),
                      entry.flag("fp32_dst"), entry.flag("dst_full_sync")};
    kernel.common_arguments = evaluate(entry.texts("common_args"), {chip_, program}, entry.path_of("common_args"));

    std::vector<std::vector<std::string>> texts(kernel.cores.size(), entry.texts("runtime_args"));
    for (const auto& member : entry.members("core_args")) {
      const std::string path = entry.path_of("core_args." + member.first);
      for (const tensix::CoreCoord core : parse_cores(member.first, chip_, path)) {
        const auto own = std::ranges::find(kernel.cores, core);
        if (own == kernel.cores.end())
          throw InputError(path, fmt::format("{}: the kernel does not run on core {}", path, core.name()));
        texts[own - kernel.cores.begin()] = texts_of(member.second, path);
      }
    }
    for (std::uint32_t index = 0; index < texts.size(); ++index) {
      kernel.arguments.push_back(
          evaluate(texts[index], {chip_, program, kernel.cores[index], index}, entry.path_of("runtime_args")));
    }
    return kernel;
  }

  BuildRequest read_build(const Entry& entry, const tensix::KernelSpec& kernel) const {
    const ArgumentScope scope = {chip_, program};
    BuildRequest request = {.source = entry.text("source")};
    request.noc =
        entry.has("noc") ? entry.integer("noc", 0, 1) : static_cast<std::uint32_t>(kernel.first_unit == Unit::kNcrisc);
    request.math_approx = entry.flag("math_approx");
    request.compile_args = evaluate(entry.texts("compile_args"), scope, entry.path_of("compile_args"));
    for (const auto& member : entry.members("named_args")) {
      request.named_args[member.first] =
          evaluate(member.second.Scalar(), scope, entry.path_of("named_args." + member.first));
    }
    for (const auto& member : entry.members("defines")) {
      request.defines[member.first] = member.second.Scalar();
      if (!member.second.IsScalar() && !member.second.IsNull())
        entry.fail("defines." + member.first, "is a list or a map; put its text in quotes");
    }
    for (const std::string& folder : entry.texts("include_dirs")) request.include_dirs.emplace_back(folder);
    if (is_for_earlier_tt_metal(root_)) request.defines[kEarlierTtMetal] = "1";
    return request;
  }

  void read_kernels(const TensixPlanContext& context) {
    std::vector<BuildRequest> requests;
    std::set<std::string> cores;
    for (const Entry& entry :
         root_.list("kernels", {"source", "processor", "noc", "cores", "compile_args", "named_args", "runtime_args",
                                "core_args", "common_args", "defines", "include_dirs", "fidelity", "fp32_dst",
                                "dst_full_sync", "math_approx"})) {
      const tensix::KernelSpec& kernel = program.kernels.emplace_back(read_kernel(entry));
      std::ranges::move(requests_for(chip_, program, kernel, read_build(entry, kernel)), std::back_inserter(requests));
      for (const tensix::CoreCoord core : kernel.cores) cores.insert(core.name());
    }
    if (requests.empty()) root_.fail("kernels", "lists no kernel");
    const std::vector<Binary> binaries = own_binaries(context.inputs, requests);
    auto next = binaries.begin();
    for (tensix::KernelSpec& kernel : program.kernels) {
      const auto first = std::exchange(next, next + (kernel.first_unit == Unit::kTrisc0 ? 3 : 1));
      install(program, kernel, {first, next});
    }
    description = fmt::format("{} on {}", counted(program.kernels.size(), "kernel"), counted(cores.size(), "core"));
  }

  const tensix::ChipSpec& chip_;
  Entry root_;
  Buffers buffers_;
  Claims claims_;
};

}  // namespace

Kernel program_tensix_kernel() {
  using namespace keys;
  return {"program",
          "Your own kernels, described under the key `program`",
          {code("program", text(), "", "Buffers, circular buffers, semaphores, kernels and a host script"),
           option("seed", integer(0), "0", "The seed for `init: random`")},
          Planner::of<UserProgram>()};
}

}  // namespace attnsim
