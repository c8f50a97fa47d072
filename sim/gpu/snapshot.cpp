#include "sim/gpu/snapshot.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text/text.h"
#include "models/common/numbers/math/row_math.h"
#include "models/gpu/tile/group.h"
#include "sim/result/json_helpers.h"

namespace attnsim {
namespace {

Json state_of(const gpu::Cta& cta, const gpu::Group& group) {
  const gpu::Names& names = cta.world.names;
  const trace::Actor actor = names.actor(group.origin().actor);
  const std::string source = group.finished() ? "" : names.site(group.origin().site).source;
  Json json = {{"core", actor.core}, {"processor", actor.name},
               {"cta", cta.index},   {"state", group.finished() ? "finished" : "running"},
               {"source", source},   {"call_stack", source.empty() ? Json::array() : Json::array({source})}};
  if (const gpu::Group::Wait* wait = group.current_wait()) {
    const std::string object = names.object(wait->object).name;
    json["state"] = "waiting";
    json["waits_for"] = group.barrier() != nullptr ? fmt::format("phase {} of {}", wait->present, object) : object;
  }
  return json;
}

Json state_of(const gpu::PhaseBarrier& barrier, const gpu::Cta& cta) {
  return {{"core", gpu::Names::core_name(cta.place.sm)},
          {"cta", cta.index},
          {"id", barrier.name()},
          {"value", barrier.completed()},
          {"arrived", barrier.arrived()},
          {"threads", barrier.threads()},
          {"bytes_expected", barrier.expected_bytes()},
          {"bytes_landed", barrier.landed_bytes()}};
}

Json values_in(gpu::Cta& cta, gpu::Shared stage) {
  Json rows = Json::array();
  std::vector<float> values(stage.bytes / 2);
  for (std::uint32_t row = 0; row < stage.rows; ++row) {
    widen_from_bf16(cta.shared.bytes(stage.row_range(row, 1)).data(), values);
    Json& line = rows.emplace_back(Json::array());
    for (const float value : values)
      line.push_back(std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value)));
  }
  return rows;
}

Json shared_contents(gpu::Cta& cta, const std::string& what) {
  std::vector<std::string> names;
  for (const gpu::SharedArray& array : cta.grid.launch.arrays) {
    const gpu::Shared first = {static_cast<std::uint32_t>(names.size()), 0, 0, array.rows, 0, array.row_bytes};
    names.push_back(array.name);
    if (what == array.name) {
      std::string hex;
      for (std::uint32_t stage = 0; stage < array.stages; ++stage)
        hex += fmt::format("{:02x}", fmt::join(cta.shared.bytes(first[stage]), ""));
      return {{"address", cta.shared.address_of(first)}, {"bytes", hex}};
    }
    if (!what.starts_with(array.name + "[") || !what.ends_with(']')) continue;
    const std::string index = what.substr(array.name.size() + 1, what.size() - array.name.size() - 2);
    const gpu::Shared stage = first[integer_within(index, 0, array.stages - 1, "the stage of --dump")];
    return {{"address", cta.shared.address_of(stage)}, {"tile", values_in(cta, stage)}};
  }
  throw InputError(fmt::format("--dump: the CTA has no array '{}'{}", what, suggestion(what, names)));
}

}  // namespace

Json gpu_snapshot_json(const gpu::Chip& chip, const std::string& only_core) {
  const gpu::World& world = chip.world();
  Json json = {{"processors", Json::array()},
               {"buffers", Json::array()},
               {"semaphores", Json::array()},
               {"transfers", Json::array()}};
  for (const gpu::Cta* cta : chip.residents()) {
    if (!only_core.empty() && only_core != gpu::Names::core_name(cta->place.sm)) continue;
    for (const auto& group : cta->groups) json["processors"].push_back(state_of(*cta, *group));
    for (const gpu::PhaseBarrier& barrier : cta->barriers) json["semaphores"].push_back(state_of(barrier, *cta));
  }
  for (const auto& [id, transfer] : world.in_flight) {
    const trace::Actor actor = world.names.actor(transfer.origin.actor);
    if (!only_core.empty() && only_core != actor.core) continue;
    json["transfers"].push_back({{"core", actor.core},
                                 {"processor", actor.name},
                                 {"source", world.names.site(transfer.origin.site).source},
                                 {"kind", transfer.is_write ? "write" : "read"},
                                 {"bytes", transfer.bytes},
                                 {"remote", world.program.buffers[transfer.global.buffer].name},
                                 {"remote_address", transfer.global.offset}});
  }
  return json;
}

std::string gpu_snapshot_text(const Json& snapshot) {
  std::string text = snapshot["processors"].empty() ? "\nno CTA is on an SM\n" : "\nwarp groups\n";
  for (const Json& group : snapshot["processors"]) {
    text += fmt::format("  {:<6}CTA {:<5} {:<12} {}{}{}\n", plain(group["core"]), plain(group["cta"]),
                        plain(group["processor"]), plain(group["state"]),
                        group.contains("waits_for") ? " for " + plain(group["waits_for"]) : "",
                        group["call_stack"].empty() ? "" : " at " + plain(group["source"]));
  }
  if (!snapshot["semaphores"].empty()) text += "barriers\n";
  for (const Json& barrier : snapshot["semaphores"]) {
    text += fmt::format("  {:<6}CTA {:<5} {}: in phase {}, {} of {} threads", plain(barrier["core"]),
                        plain(barrier["cta"]), plain(barrier["id"]), plain(barrier["value"]), plain(barrier["arrived"]),
                        plain(barrier["threads"]));
    if (barrier["bytes_expected"] != 0)
      text += fmt::format(", {} of {} B", plain(barrier["bytes_landed"]), plain(barrier["bytes_expected"]));
    text += '\n';
  }
  text += snapshot["transfers"].empty() ? "no transfer is in flight\n" : "transfers in flight\n";
  for (const Json& transfer : snapshot["transfers"]) {
    text += fmt::format("  {:<6}{:<12} {} of {} B at offset {} of '{}', from {}\n", plain(transfer["core"]),
                        plain(transfer["processor"]), plain(transfer["kind"]), plain(transfer["bytes"]),
                        plain(transfer["remote_address"]), plain(transfer["remote"]), plain(transfer["source"]));
  }
  return text;
}

Json gpu_dump_json(const gpu::Chip& chip, const std::string& request) {
  if (chip.world().options.timing_only) throw InputError("--dump needs the values that --timing-only skips");
  for (gpu::Cta* cta : chip.residents()) {
    const std::string prefix = gpu::Names::core_name(cta->place.sm) + ":";
    if (!request.starts_with(prefix)) continue;
    Json json = {{"request", request}};
    json.update(shared_contents(*cta, request.substr(prefix.size())));
    return json;
  }
  throw InputError(fmt::format(
      "--dump takes smN:NAME or smN:NAME[STAGE] for an SM that has a CTA at that cycle, not '{}'", request));
}

}  // namespace attnsim
