#include "models/gpu/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/text/text.h"
#include "models/gpu/program.h"

namespace attnsim::gpu {
namespace {

std::string barrier_name(const Launch& launch, std::uint32_t index) {
  for (const BarrierArray& barrier : launch.barriers) {
    if (index < barrier.stages) {
      return fmt::format("{} '{}{}'", barrier.named ? "barrier" : "mbarrier", barrier.name,
                         barrier.stages > 1 ? fmt::format("[{}]", index) : "");
    }
    index -= barrier.stages;
  }
  return "sync_threads";
}

std::string in_slot(const std::string& name, Place place) {
  return place.slot == 0 ? name : fmt::format("{} (slot {})", name, place.slot);
}

}  // namespace

std::uint32_t Names::file_index(const char* file) {
  const auto known =
      std::ranges::find_if(files_, [&](const char* other) { return other == file || std::strcmp(other, file) == 0; });
  last_file_ = file;
  last_file_index_ = known - files_.begin();
  if (known == files_.end()) files_.push_back(file);
  return last_file_index_;
}

trace::LabelId Names::label_of(std::string_view text) {
  const auto known = std::ranges::find(labels_, text);
  if (known != labels_.end()) return known - labels_.begin();
  labels_.emplace_back(text);
  return labels_.size() - 1;
}

Place Names::place_of(std::uint32_t id) const {
  const Place place = unpacked(id);
  if (program_.launches.size() <= kRoundLaunches) return place;
  return {place.launch + place.sm / kRoundSms * kRoundLaunches, place.sm % kRoundSms, place.slot};
}

trace::Actor Names::actor(trace::ActorId id) const {
  if (unpacked(id).launch == kNoLaunch) return {trace::ActorKind::kEngine, core_name(unpacked(id).sm), "tensor cores"};
  const Place place = place_of(id);
  const std::string& role = program_.launches.at(place.launch).groups.at(id % kIndices);
  return {trace::ActorKind::kProcessor, core_name(place.sm), in_slot(role, place)};
}

trace::Object Names::object(trace::ObjectId id) const {
  using enum trace::ObjectKind;
  if (unpacked(id).launch != kNoLaunch) {
    const Place place = place_of(id);
    const Launch& launch = program_.launches.at(place.launch);
    if (id % kIndices < kFirstArray) return {kWord, core_name(place.sm), barrier_name(launch, id % kIndices)};
    const SharedArray& array = launch.arrays.at(id % kIndices - kFirstArray);
    return {kBuffer, core_name(place.sm), in_slot(array.name, place), array.stages};
  }
  const Place place = unpacked(id);
  switch (place.slot) {
    case 0: return {kMemory, core_name(place.sm), "shared memory"};
    case 1: return {kMemory, "", fmt::format("buffer '{}'", program_.buffers.at(place.sm).name)};
    case 2: return {kWord, "", fmt::format("a counter in '{}'", program_.buffers.at(place.sm).name)};
    default: return {kResource, "", label(id % kIndices)};
  }
}

trace::Site Names::site(trace::SiteId id) const {
  if (id == trace::kNone) return {};
  const std::filesystem::path path = files_.at(id >> kLineBits);
  const std::string file = path.filename();
  const std::uint32_t line = id & ((1U << kLineBits) - 1);
  auto source = program_.sources.find(path.lexically_normal());
  if (source == program_.sources.end()) source = program_.sources.find(file);
  return {fmt::format("{}:{}", file, line),
          source == program_.sources.end() ? "" : std::string(line_of(source->second, line))};
}

}  // namespace attnsim::gpu
