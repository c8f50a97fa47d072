// Follows NaN through fragments, so that one which reaches global memory is reported where it was made.
#pragma once

#include <functional>

#include "models/gpu/world.h"

namespace attnsim::gpu {

class Cta;

/// Why a NaN was made.
struct NanCause {
  FindingKind kind = FindingKind::kNan;
  Diagnosis diagnosis;  ///< If its message is empty, a general one is used.
  Origin origin;
};

class NanTracker {
 public:
  using Explain = std::function<NanCause(std::uint32_t row)>;

  explicit NanTracker(World& world) : world_(world) {}

  /// Sets the `nan_origin` of a result that `origin` has computed from `inputs`, which may be null. If it holds a NaN
  /// that no input had, `explain` is given its first such row.
  void track(Fragment& result, std::initializer_list<const Fragment*> inputs, Origin origin, const Explain& explain);
  /// Raises the finding for a fragment with a `nan_origin`, which `store` has put into the buffer.
  void report(const Fragment& stored, Origin store, const Buffer& buffer);

 private:
  World& world_;
  std::vector<NanCause> causes_;  ///< One for each site. Fragments number them from 1.
};

/// The cause of the first NaN in a rectangle of shared memory.
NanCause nan_in(Cta& cta, Shared where, Element element);

}  // namespace attnsim::gpu
