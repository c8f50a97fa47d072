#include "models/tensix/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text/text.h"
#include "models/tensix/program/abi.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint32_t kSiteBitsPerImage = 18;

std::string source_of(const Frame& frame) {
  return fmt::format("{}:{}", std::filesystem::path(frame.file).filename().string(), frame.line);
}

}  // namespace

std::string_view name_of(Unit unit) {
  constexpr std::array<std::string_view, kAgentsPerGroup> kNames = {"brisc",  "ncrisc", "trisc0", "trisc1",
                                                                    "trisc2", "unpack", "math",   "pack"};
  return kNames.at(static_cast<std::size_t>(unit));
}

Names::Names(const ChipSpec& chip, const Program& program) : chip_(chip), program_(program) {
  for (const Program& launch : program.launches()) {
    for (const KernelSpec& kernel : launch.kernels) {
      for (const auto& image : kernel.images) {
        if (std::ranges::find(images_, image.get()) == images_.end()) images_.push_back(image.get());
      }
    }
  }
}

trace::ObjectId Names::add(trace::Object object) {
  objects_.push_back(std::move(object));
  return objects_.size() - 1;
}

trace::LabelId Names::label_of_constant(std::string_view text) {
  for (const auto& [start, id] : constant_labels_) {
    if (start == text.data()) return id;
  }
  return constant_labels_.emplace_back(text.data(), label_of(std::string(text))).second;
}

trace::LabelId Names::label_of(const std::string& text) {
  const auto [entry, is_new] = label_ids_.try_emplace(text, labels_.size());
  if (is_new) labels_.push_back(text);
  return entry->second;
}

trace::SiteId Names::first_site_of(const Image& image) const {
  return (std::ranges::find(images_, &image) - images_.begin()) << kSiteBitsPerImage;
}

trace::Actor Names::actor(trace::ActorId id) const {
  if (id >= host()) return {trace::ActorKind::kHost, "", "host"};
  const Unit unit = unit_of(id);
  return {unit >= Unit::kUnpack ? trace::ActorKind::kEngine : trace::ActorKind::kProcessor,
          chip_.core_at(group_of(id)).name(), std::string(name_of(unit))};
}

std::string Names::describe(AgentId agent) const {
  const trace::Actor who = actor(agent);
  if (who.kind == trace::ActorKind::kHost) return "the host";
  return fmt::format(fmt::runtime(who.kind == trace::ActorKind::kEngine ? "the {} engine of core {}" : "{} of core {}"),
                     who.name, who.core);
}

std::vector<Frame> Names::own_frames(trace::SiteId id) const {
  if (id == trace::kNone) return {};
  const std::uint32_t pc = ATTNSIM_CODE_BASE + 4 * (id & ((1U << kSiteBitsPerImage) - 1));
  std::vector<Frame> frames = images_.at(id >> kSiteBitsPerImage)->frames_at(pc);
  for (Frame& frame : frames) frame.file = std::filesystem::path(frame.file).lexically_normal().string();
  std::erase_if(frames, [&](const Frame& frame) { return !program_.sources.contains(frame.file); });
  return frames;
}

std::vector<std::string> Names::frames(trace::SiteId id) const {
  std::vector<std::string> lines;
  for (const Frame& frame : own_frames(id)) lines.push_back(fmt::format("{} in {}", source_of(frame), frame.function));
  return lines;
}

trace::Site Names::site(trace::SiteId id) const {
  const auto [entry, is_new] = sites_.try_emplace(id);
  if (!is_new) return entry->second;
  const std::vector<Frame> frames = own_frames(id);
  if (!frames.empty()) {
    const Frame& innermost = frames.front();
    entry->second = {source_of(innermost), std::string(line_of(program_.sources.at(innermost.file), innermost.line))};
  }
  return entry->second;
}

}  // namespace attnsim::tensix
