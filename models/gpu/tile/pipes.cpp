#include "models/gpu/tile/pipes.h"

#include <algorithm>

namespace attnsim::gpu {

void Burst::stall(double cycles) {
  constexpr double kWarps = static_cast<double>(kGroupThreads) / kWarpThreads;
  const SmSpec& spec = *spec_;
  const double independent = open_.fma + open_.alu + open_.special + open_.memory + open_.mma;
  // The four schedulers share one path to shared memory.
  const double shared = open_.wavefronts * kWarps * kLineBytes / spec.shared_bytes_per_cycle;
  const PipeCycles pipes = {{independent + open_.scalar, open_.fma * spec.fma_cycles, open_.alu * spec.alu_cycles,
                             open_.special * spec.special_cycles, shared, open_.mma * spec.mma_sync_cycles}};
  double longest = independent * spec.issue_cycles;
  double serial = 0;
  for (std::size_t pipe = 0; pipe < kPipes; ++pipe) {
    pipes_[pipe] += pipes[pipe];
    if (static_cast<Pipe>(pipe) == Pipe::kIssue) continue;
    longest = std::max(longest, pipes[pipe]);
    serial += pipes[pipe];
  }
  cycles_alone_ += longest + (1 - spec.pipe_overlap) * std::max(0.0, serial - longest) +
                   open_.scalar * spec.dependent_cycles + cycles;
  closed_ = closed_ + open_;
  open_ = {};
}

void Pipes::start(double cycles_alone, const PipeCycles& pipes, Wakeable& done) {
  catch_up();
  Running& burst = running_.emplace_back(Running{cycles_alone, 1, pipes, &done});
  for (double& share : burst.shares) share /= cycles_alone;
  plan();
}

void Pipes::reserve_shared(double share, double end) {
  catch_up();
  const auto now = static_cast<double>(updated_);
  const double earlier = std::max(reserved_until_ - now, 0.0);
  reserved_share_ = (reserved_share_ * earlier + share * (end - now - earlier)) / (end - now);
  reserved_until_ = end;
  plan();
}

void Pipes::catch_up() {
  const auto elapsed = static_cast<double>(queue_.now() - updated_);
  updated_ = queue_.now();
  if (elapsed == 0) return;
  for (Running& burst : running_) burst.left -= elapsed * burst.rate;
  std::erase_if(running_, [&](const Running& burst) {
    if (burst.left > burst.rate / 2) return false;
    queue_.schedule(*burst.done, updated_);
    return true;
  });
}

void Pipes::set_rates() {
  // Assumed: whatever else uses a pipe always gets some of it, and so comes to an end.
  constexpr double kMostReserved = 0.9;
  const double reserved =
      static_cast<double>(updated_) < reserved_until_ ? std::min(reserved_share_, kMostReserved) : 0;
  if (running_.size() == 1 && reserved == 0) {
    running_.front().rate = 1;
    return;
  }
  PipeCycles wanted{};
  wanted.of(Pipe::kShared) = reserved;
  for (const Running& burst : running_) {
    for (std::size_t pipe = 0; pipe < kPipes; ++pipe) wanted[pipe] += burst.shares[pipe];
  }
  PipeCycles load{};
  for (Running& burst : running_) {
    double collisions = 0;
    for (std::size_t pipe = 0; pipe < kPipes; ++pipe)
      collisions += burst.shares[pipe] * std::min(1.0, wanted[pipe] - burst.shares[pipe]);
    const double computing =
        std::min(1.0, burst.shares.of(Pipe::kFma) + burst.shares.of(Pipe::kAlu) + burst.shares.of(Pipe::kSpecial));
    burst.rate = 1 / (1 + interference_ * collisions + (reserved > 0 ? wgmma_interference_ * computing : 0));
    for (std::size_t pipe = 0; pipe < kPipes; ++pipe) load[pipe] += burst.rate * burst.shares[pipe];
  }
  load.of(Pipe::kShared) /= 1 - reserved;
  // An overloaded pipe slows its heavy users until it copes; a light one gets its turn with little delay.
  const auto count = static_cast<double>(running_.size());
  for (Running& burst : running_) {
    double excess = 0;
    for (std::size_t pipe = 0; pipe < kPipes; ++pipe) {
      if (load[pipe] > 1) excess = std::max(excess, (load[pipe] - 1) * std::min(1.0, count * burst.shares[pipe]));
    }
    burst.rate /= 1 + excess;
  }
}

void Pipes::plan() {
  if (running_.empty()) return;
  set_rates();
  double soonest = running_.front().left / running_.front().rate;
  for (const Running& burst : running_) soonest = std::min(soonest, burst.left / burst.rate);
  const double reserved_for = reserved_until_ - static_cast<double>(updated_);
  if (reserved_for > 0 && std::ranges::any_of(running_, [](const Running& burst) { return burst.rate < 0.95; }))
    soonest = std::min(soonest, std::ceil(reserved_for));
  const Cycle alarm = updated_ + std::max<Cycle>(1, std::lround(soonest));
  if (std::exchange(alarm_, alarm) == alarm) return;
  queue_.call(alarm, [this] {
    if (queue_.now() != alarm_) return;
    catch_up();
    plan();
  });
}

}  // namespace attnsim::gpu
