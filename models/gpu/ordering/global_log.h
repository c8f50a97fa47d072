// Finds accesses to the same bytes of global memory that nothing orders, whatever the schedule made of them.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "models/common/findings.h"
#include "models/gpu/memory/rows.h"
#include "models/gpu/ordering/knowledge.h"

namespace attnsim::gpu {

/// kPoll is an atomic read, which may overlap an atomic but not a plain write.
enum class GlobalUse : std::uint8_t { kRead, kPoll, kAtomic, kWrite };

struct GlobalAccess {
  GlobalUse use = GlobalUse::kRead;
  bool is_copy = false;  ///< cp.async or TMA, which goes on after its instruction.
  CtaId cta;
  Milestone over;  ///< Whoever knows of this milestone is ordered after the access.
  Origin origin;
};

struct GlobalConflict {
  GlobalAccess earlier;
  std::int64_t offset = 0;  ///< Of the first byte that both touch.
};

/// For one buffer: the last write to each byte, and the accesses since.
///
/// Most reads are of buffers that nothing is writing. They are only listed, and sorted by address if a write comes.
class GlobalLog {
 public:
  /// Logs an access to rows that lie within the buffer, and returns an earlier one that conflicts with it and that
  /// `known` does not cover.
  std::optional<GlobalConflict> record(const Rows& rows, const GlobalAccess& access, const Knowledge& known);

 private:
  static constexpr std::size_t kUses = 4;
  static constexpr std::uint32_t kPageShift = 14;

  /// Evenly spaced rows of one of `accesses_`.
  struct Run {
    std::int64_t first;
    std::int64_t stride;
    std::uint32_t count;
    std::uint32_t bytes;
    std::uint32_t access;
  };
  /// A link in the history of some bytes. Links are numbered from 1, and 0 is the empty history.
  struct Link {
    std::uint32_t access;
    std::array<std::uint32_t, kUses> before;  ///< The latest earlier link of each use.
  };
  /// The latest link of each cell. Cells are as large as the edges of the page's accesses allow.
  struct Page {
    std::uint32_t cell_shift = kPageShift;
    std::vector<std::uint32_t> cells = {0};

    void make_edges(std::uint64_t begin, std::uint64_t end);
  };

  /// Adds the run to the history of its bytes. With `known`, it first looks there for a conflict.
  std::optional<GlobalConflict> enter(Run run, const Knowledge* known);
  std::array<std::uint32_t, kUses> latest_of_each_use(std::uint32_t link) const;
  const GlobalAccess* unordered_in(std::uint32_t link, GlobalUse use, const Knowledge& known) const;

  std::deque<GlobalAccess> accesses_;
  std::deque<Run> listed_reads_;
  std::deque<Link> links_;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::uint32_t changing_launches_ = 0;  ///< One past the last launch with a write or an atomic.
};

}  // namespace attnsim::gpu
