#include "models/gpu/tile/checks/nan_tracker.h"

#include <fmt/core.h>

#include "models/common/numbers/math/row_math.h"
#include "models/gpu/tile/cta.h"
#include "models/gpu/tile/elements.h"

namespace attnsim::gpu {

void NanTracker::track(Fragment& result, std::initializer_list<const Fragment*> inputs, Origin origin,
                       const Explain& explain) {
  std::uint32_t inherited = 0;
  for (const Fragment* input : inputs) {
    if (inherited == 0 && input != nullptr) inherited = input->history.nan_origin;
  }
  result.history.nan_origin = 0;
  if (!holds_nan(result.values)) return;
  result.history.nan_origin = inherited;
  if (inherited != 0) return;

  const auto known = std::ranges::find(causes_, origin.site, [](const NanCause& other) { return other.origin.site; });
  result.history.nan_origin = known - causes_.begin() + 1;
  if (known != causes_.end()) return;
  std::uint32_t row = 0;
  while (!holds_nan({&result.at(row), result.columns})) ++row;
  causes_.push_back(explain ? explain(row) : NanCause());
  causes_.back().origin = origin;
  if (causes_.back().diagnosis.message.empty()) {
    causes_.back().diagnosis = {.message = fmt::format("makes the first NaN, in row {}", row),
                                .cure = "look for infinity minus infinity, or zero times infinity"};
  }
}

void NanTracker::report(const Fragment& stored, Origin store, const Buffer& buffer) {
  const NanCause& nan = causes_.at(stored.history.nan_origin - 1);
  world_.raise(nan.kind, nan.origin, [&] {
    Diagnosis diagnosis = nan.diagnosis;
    diagnosis.consequence = true;
    diagnosis.related.push_back(world_.related(store, fmt::format("stores it to '{}'", buffer.name)));
    return diagnosis;
  });
}

NanCause nan_in(Cta& cta, Shared where, Element element) {
  std::vector<float> values(where.bytes / bytes_of(element));
  for (std::uint32_t row = 0; row < where.rows; ++row) {
    const Shared line = where.row_range(row, 1);
    decode_elements(cta.shared.bytes(line).data(), element, values);
    if (!holds_nan(values)) continue;
    const SharedAccess* write = cta.races.last_write(line);
    NanCause nan = {.kind = write != nullptr ? FindingKind::kNan : FindingKind::kUninitialized};
    nan.diagnosis = {.message = fmt::format("reads row {} of {}, which {}", line.first_row, cta.shared.name_of(where),
                                            write != nullptr ? "holds NaN" : "nothing has written"),
                     .cure = "fill rows past the sequence's end with zeros: a weight of zero does not cancel a NaN"};
    if (write != nullptr) nan.diagnosis.related.push_back(cta.world.related(write->origin, "fills it"));
    return nan;
  }
  return {};
}

}  // namespace attnsim::gpu
