// What every part of the chip shares during one run.
#pragma once

#include <algorithm>
#include <span>

#include "models/common/numbers/tile.h"
#include "models/common/ordering/completions.h"
#include "models/common/schedule/run_context.h"
#include "models/tensix/diagnosis/evidence.h"
#include "models/tensix/names.h"

namespace attnsim::tensix {

class World : public RunContext<Names> {
 public:
  World(const ChipSpec& chip_spec, const Program& program, const RunOptions& run_options)
      : RunContext(run_options, chip_spec, program),
        spec(chip_spec),
        timing_only(run_options.timing_only),
        check_ordering(run_options.check_ordering) {}

  /// "brisc of core 0,0 <does> here"
  trace::RelatedSite related(Origin origin, std::string_view does) const {
    return {names.site(origin.site), names.describe(origin.actor) + " " + std::string(does) + " here"};
  }

  Moment next_moment() { return {now(), ++moments}; }

  const ChipSpec& spec;
  // Copies of the two options that nearly every step looks at.
  const bool timing_only;
  const bool check_ordering;

  std::uint64_t progress = 0;    ///< Counts pushes, pops, new transfers and tile operations. See IdleWatch.
  std::uint64_t idle_polls = 0;  ///< The loads and calls of all processors since the last of those.
  bool gave_up_on_a_loop = false;
  std::uint64_t transfers = 0;
  std::uint64_t stray_accesses = 0;
  std::uint64_t moments = 0;
  Completions completions;
  Recycler<Tile> tiles;  ///< The Src and Dst registers that are in use, of all cores.
  std::vector<Zone> zones;
  Suspects suspects;
};

/// Something that waits until a condition holds. Whatever may have changed the condition pokes it.
class Sleeper {
 public:
  virtual ~Sleeper() = default;
  virtual void poke() = 0;
};

/// The sleepers that watch one object. A poke only makes a sleeper test its condition again, so none is ever taken off
/// the list.
class Sleepers {
 public:
  void add(Sleeper& sleeper) {
    if (std::ranges::count(all(), &sleeper) == 0) sleepers_.at(count_++) = &sleeper;
  }
  void poke() const {
    for (Sleeper* sleeper : all()) sleeper->poke();
  }

 private:
  std::span<Sleeper* const> all() const { return {sleepers_.data(), count_}; }

  std::size_t count_ = 0;
  std::array<Sleeper*, kProcessorsPerCore + 2> sleepers_{};  ///< One core's processors, the host and the chip.
};

}  // namespace attnsim::tensix
