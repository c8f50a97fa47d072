// The Tensix model's catalog: what its actor, object, site and label ids stand for.
#pragma once

#include <unordered_map>

#include "models/common/ordering/clock.h"
#include "models/tensix/program/program.h"
#include "traces/events/catalog.h"

namespace attnsim::tensix {

/// An actor's id is also its agent id in vector clocks.
constexpr AgentId agent_of(std::uint32_t core_index, Unit unit) {
  return core_index * kAgentsPerGroup + static_cast<std::uint32_t>(unit);
}
constexpr Unit unit_of(AgentId agent) { return static_cast<Unit>(agent % kAgentsPerGroup); }
constexpr Unit engine_fed_by(Unit trisc) { return static_cast<Unit>(static_cast<int>(trisc) + 3); }
/// The TRISC that feeds an engine. For a processor, that processor.
constexpr Unit feeder_of(Unit unit) {
  return unit >= Unit::kUnpack ? static_cast<Unit>(static_cast<int>(unit) - 3) : unit;
}
std::string_view name_of(Unit unit);

class Names final : public trace::Catalog {
 public:
  Names(const ChipSpec& chip, const Program& program);

  const Program& program() const { return program_; }
  AgentId host() const { return chip_.core_count() * kAgentsPerGroup; }
  trace::ObjectId add(trace::Object object);
  trace::LabelId label_of(const std::string& text);
  /// A quicker `label_of`, for text that stays at one address for the whole run.
  trace::LabelId label_of_constant(std::string_view text);
  /// The site of an image's first instruction. The others follow in order.
  trace::SiteId first_site_of(const Image& image) const;

  /// "ncrisc of core 0,0"
  std::string describe(AgentId agent) const;
  /// "reader.cpp:12 in read_block" for the inlined calls at a site that lie in the kernel's own files, innermost first.
  std::vector<std::string> frames(trace::SiteId id) const;

  trace::Actor actor(trace::ActorId id) const override;
  trace::Object object(trace::ObjectId id) const override { return objects_.at(id); }
  trace::Site site(trace::SiteId id) const override;
  std::string label(trace::LabelId id) const override { return labels_.at(id); }

 private:
  std::vector<Frame> own_frames(trace::SiteId id) const;

  const ChipSpec& chip_;
  const Program& program_;
  std::vector<const Image*> images_;
  std::vector<trace::Object> objects_;
  std::vector<std::string> labels_;
  std::unordered_map<std::string, trace::LabelId> label_ids_;
  std::vector<std::pair<const char*, trace::LabelId>> constant_labels_;
  mutable std::unordered_map<trace::SiteId, trace::Site> sites_;
};

}  // namespace attnsim::tensix
