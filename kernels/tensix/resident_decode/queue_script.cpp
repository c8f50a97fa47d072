#include "kernels/tensix/resident_decode/queue_script.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim::resident {
namespace {

using tensix::HostStep;
using enum HostStep::Kind;

class CoreScript {
 public:
  CoreScript(tensix::CoreCoord core, const std::vector<Descriptor>& work, QueueAddresses addresses)
      : core_(core), work_(work), at_(addresses) {
    set(kFieldMagic, kQueueMagic);
    set(kFieldHead, 0);
  }

  void take(const std::string& step) {
    const std::size_t colon = std::min(step.find(':'), step.size());
    const std::string verb = lowercase(step.substr(0, colon));
    const auto operand = [&] {
      return static_cast<std::uint32_t>(integer_within(step.substr(std::min(colon + 1, step.size())), 0, UINT32_MAX,
                                                       "N in the queue step " + verb + ":N"));
    };
    if (verb == "attention") {
      submit_work(1);
    } else if (verb == "oversized") {
      Descriptor descriptor = work_.front();
      descriptor[kDescParameters + std::size_t{kAttnBlockTiles}] *= 1024;
      submit(descriptor, true);
    } else if (verb == "nop" || verb == "stop") {
      submit({verb == "nop" ? kOpNop : kOpStop}, false);
    } else if (verb == "opcode") {
      submit({operand()}, operand() != kOpNop && operand() != kOpStop);
    } else if (verb == "delay") {
      steps_.push_back({kDelay, core_, 0, operand()});
    } else if (verb == "abort") {
      set(kFieldStop, 1);
      running_ = false;
    } else if (verb == "resume") {
      resume();
    } else if (verb == "idle") {
      stays_resident_ = true;
    } else {
      throw InputError(
          fmt::format("unknown queue step '{}'; the steps are attention, nop, stop, opcode:N, oversized, delay:N, "
                      "abort, resume and idle",
                      step));
    }
  }

  std::vector<HostStep> finish() {
    if (running_) submit_work(work_.size());
    if (running_ && !stays_resident_) submit({kOpStop}, false);
    return std::move(steps_);
  }

 private:
  std::uint32_t slot_address(std::uint32_t index) const { return at_.ring + index % kRingSlots * sizeof(Descriptor); }
  void set(std::uint32_t field, std::uint32_t value) {
    steps_.push_back({.core = core_, .address = at_.field(field), .words = {value}});
  }
  void copy(std::uint32_t to, std::uint32_t from) { steps_.push_back({kCopy, core_, at_.field(to), at_.field(from)}); }

  void submit(const Descriptor& descriptor, bool will_be_refused) {
    if (!running_)
      throw InputError("the queue submits a descriptor after the kernels have returned; put resume before it");
    if (submitted_ >= kRingSlots) {
      steps_.push_back({kWaitAtLeast,
                        core_,
                        at_.field(kFieldCompletedCount),
                        submitted_ - kRingSlots + 1,
                        {},
                        at_.field(kFieldError)});
    }
    steps_.push_back(
        {.core = core_, .address = slot_address(submitted_), .words = {descriptor.begin(), descriptor.end()}});
    set(kFieldHead, ++submitted_);
    last_refused_ = will_be_refused;
    running_ = !will_be_refused && descriptor[kDescOpcode] != kOpStop;
  }

  void submit_work(std::size_t most) {
    for (; most > 0 && next_work_ < work_.size(); --most) submit(work_[next_work_++], false);
  }

  /// A refused descriptor is withdrawn. One that was abandoned is served again from its start.
  void resume() {
    if (running_) throw InputError("resume in the queue must follow stop, abort or a refused descriptor");
    steps_.push_back({kWaitExit, core_});
    if (last_refused_) {
      copy(kFieldEarlierError, kFieldError);
      steps_.push_back({.core = core_, .address = slot_address(submitted_ - 1), .words = {kOpNop}});
    }
    copy(kFieldTail, kFieldCompletedCount);
    copy(kFieldComputed, kFieldCompletedCount);
    set(kFieldError, kErrNone);
    set(kFieldStop, 0);
    steps_.push_back({kRelaunch, core_});
    running_ = true;
    last_refused_ = false;
  }

  tensix::CoreCoord core_;
  const std::vector<Descriptor>& work_;
  QueueAddresses at_;
  std::vector<HostStep> steps_;
  std::size_t next_work_ = 0;
  std::uint32_t submitted_ = 0;
  bool running_ = true;
  bool last_refused_ = false;
  bool stays_resident_ = false;
};

}  // namespace

bool has_idle_operand(const std::string& step) {
  const std::string lower = lowercase(step);
  return lower.find(':') != std::string::npos && !lower.starts_with("opcode:") && !lower.starts_with("delay:");
}

void script_queues(tensix::Program& program, const tensix::Cores& cores,
                   const std::vector<std::vector<Descriptor>>& work, QueueAddresses addresses,
                   const std::vector<std::string>& steps) {
  std::vector<std::vector<HostStep>> later;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < cores.size(); ++i) {
    CoreScript script(cores[i], work[i], addresses);
    for (const std::string& step : steps) script.take(step);
    const std::vector<HostStep> all = script.finish();
    // What needs no answer from the chip is in the ring before the launch.
    const auto first_wait = std::ranges::find_if(all, [](const HostStep& step) { return step.kind != kWrite; });
    program.setup.insert(program.setup.end(), all.begin(), first_wait);
    longest = std::max(longest, later.emplace_back(first_wait, all.end()).size());
  }
  for (std::size_t turn = 0; turn < longest; ++turn) {
    for (const std::vector<HostStep>& rest : later) {
      if (turn < rest.size()) program.script.push_back(rest[turn]);
    }
  }
}

}  // namespace attnsim::resident
