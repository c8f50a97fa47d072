// The host plan of noc_atomics: the semaphore experiment of Tenstorrent's data-movement measurements.
#include <fmt/core.h>

#include "base/error.h"
#include "kernels/tensix/common/mover.h"

namespace attnsim {
namespace {

using namespace data_movement;

class NocAtomics final : public TensixPlan {
 public:
  explicit NocAtomics(const TensixPlanContext& context) {
    const tensix::ChipSpec& chip = context.chip;
    Settings& settings = context.settings;
    if (chip.grid_width() < 3 || chip.grid_height() < 3) throw InputError("noc_atomics needs at least 3x3 cores");
    const bool is_far = settings.choice("placement") == "far";
    const tensix::CoreCoord receiver = {0, 0};
    const tensix::CoreCoord sender = {is_far ? chip.grid_width() - 2 : 0, is_far ? chip.grid_height() - 2 : 1};
    const std::uint32_t transactions = transactions_of(settings);
    const std::uint32_t increment = settings.integer("increment");

    program.semaphores = {{0, {receiver}}};
    add_mover(program, "noc_atomics/sender", processor_of(settings), {sender},
              {{packed(chip.node_of(receiver)), noc_of(settings), transactions, increment}});
    add_mover(program, "noc_atomics/receiver", processor_of(settings), {receiver}, {{transactions * increment}});
    family = "noc_atomic_barrier_each";
    description = fmt::format("{} x an increment and its barrier on NoC {}, from core {} to core {}", transactions,
                              noc_of(settings), sender.name(), receiver.name());
  }
};

}  // namespace

Kernel noc_atomics_tensix_kernel() {
  using namespace keys;
  const std::vector<Key> own = {
      option("placement", one_of({"adjacent", "far"}), "adjacent", "Where the sender is, seen from core 0,0"),
      option("increment", integer(1, 1024), "1", "What each call adds")};
  return {"noc_atomics", "Benchmark: increments of a remote semaphore, with a barrier after each",
          joined({own, mover_keys()}), Planner::of<NocAtomics>()};
}

}  // namespace attnsim
