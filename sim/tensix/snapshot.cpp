#include "sim/tensix/snapshot.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text/text.h"
#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/core/calls/buffer_calls.h"
#include "models/tensix/noc/noc.h"
#include "sim/result/json_helpers.h"
#include "traces/events/text.h"

namespace attnsim {
namespace {

using tensix::Processor;

std::string wait_text(const Processor& processor) {
  using enum trace::WaitKind;
  const tensix::Wait& wait = processor.wait();
  std::string object = wait.object == trace::kNone ? "a change" : describe(processor.world().names.object(wait.object));
  const std::int64_t present = wait.present ? wait.present() : 0;
  const bool runs_ahead = processor.is_trisc() && !processor.core().coprocessor()->idle();
  const std::string has = fmt::format("which has {}{}", present, runs_ahead ? " after the engine's queued work" : "");
  switch (wait.kind) {
    case kData: return fmt::format("{} of {}, {}", counted(wait.wanted, "page"), object, has);
    case kSpace: return fmt::format("{} of {}, {}", counted(wait.wanted, "free page"), object, has);
    case kBarrier:
    case kWordEquals: return fmt::format("{} to equal {}; it is {}", object, wait.wanted, present);
    case kWordAtLeast: return fmt::format("{} to reach {}; it is {}", object, wait.wanted, present);
    case kWordChanges: return fmt::format("{} to change from {}", object, present);
    default: return object;
  }
}

Json processor_json(const Processor& processor) {
  constexpr std::array kStates = {"running", "waiting", "finished", "halted"};
  const tensix::Names& names = processor.world().names;
  Json json = {{"core", processor.core().coord().name()},
               {"processor", name_of(processor.unit())},
               {"state", kStates.at(static_cast<std::size_t>(processor.state()))},
               {"source", ""},
               {"call_stack", Json::array()}};
  if (processor.state() == Processor::State::kFinished) return json;
  json["source"] = names.site(processor.origin().site).source;
  if (processor.state() == Processor::State::kWaiting) json["waits_for"] = wait_text(processor);
  for (const trace::SiteId site : processor.call_stack()) {
    for (const std::string& frame : names.frames(site)) json["call_stack"].push_back(frame);
  }
  return json;
}

Json buffer_json(const tensix::Core& core, const tensix::CircularBuffer& buffer) {
  const tensix::CircularBufferSpec& spec = buffer.spec();
  Json json = {{"core", core.coord().name()}, {"index", spec.index},      {"name", spec.name},
               {"address", spec.address},     {"pages", spec.pages},      {"pushed", buffer.pushed()},
               {"popped", buffer.popped()},   {"pointers", Json::array()}};
  const auto add_pointer = [&](const Processor& processor, tensix::End end) {
    json["pointers"].push_back({{"processor", name_of(processor.unit())},
                                {"end", end == tensix::End::kFront ? "read" : "write"},
                                {"address", processor.buffers().granted(spec.index, end).begin}});
  };
  for (const auto& processor : core.processors()) {
    if (buffer.was_pushed_by(processor->unit())) add_pointer(*processor, tensix::End::kBack);
    if (buffer.was_popped_by(processor->unit())) add_pointer(*processor, tensix::End::kFront);
  }
  return json;
}

Json transfer_json(tensix::Chip& chip, std::uint32_t noc, const tensix::Transfer& transfer) {
  const tensix::Names& names = chip.world().names;
  const trace::Actor actor = names.actor(transfer.origin.actor);
  return {{"core", actor.core},
          {"processor", actor.name},
          {"source", names.site(transfer.origin.site).source},
          {"kind", name_of(transfer.kind)},
          {"noc", noc},
          {"bytes", transfer.bytes},
          {"local_address", transfer.local_address},
          {"remote", chip.memory(transfer.remote.memory).name()},
          {"remote_address", transfer.remote_address}};
}

void add_core(Json& json, const tensix::Core& core) {
  for (const auto& processor : core.processors()) json["processors"].push_back(processor_json(*processor));
  for (std::uint32_t index = 0; index < ATTNSIM_MAX_CBS; ++index) {
    if (core.buffer(index) != nullptr) json["buffers"].push_back(buffer_json(core, *core.buffer(index)));
  }
}

}  // namespace

Json snapshot_json(tensix::Chip& chip, const std::string& only_core) {
  const tensix::ChipSpec& spec = chip.world().spec;
  const auto is_shown = [&](std::uint32_t index) {
    return only_core.empty() || spec.core_at(index).name() == only_core;
  };
  Json json = {{"processors", Json::array()},
               {"buffers", Json::array()},
               {"semaphores", Json::array()},
               {"transfers", Json::array()}};
  for (std::uint32_t index = 0; index < spec.core_count(); ++index) {
    if (!is_shown(index)) continue;
    if (chip.cores()[index]) add_core(json, *chip.cores()[index]);
    for (const tensix::Region& region : chip.memory(index).regions()) {
      if (region.kind != tensix::RegionKind::kSemaphore) continue;
      json["semaphores"].push_back({{"core", spec.core_at(index).name()},
                                    {"id", region.index},
                                    {"value", chip.memory(index).bytes.load(region.begin).value}});
    }
  }
  for (std::uint32_t noc = 0; noc < 2; ++noc) {
    for (const tensix::Transfer* transfer : chip.noc(noc).in_flight()) {
      if (is_shown(transfer->local.memory)) json["transfers"].push_back(transfer_json(chip, noc, *transfer));
    }
  }
  return json;
}

std::string snapshot_text(const Json& snapshot) {
  std::string text = "\nprocessors\n";
  for (const Json& processor : snapshot["processors"]) {
    text += fmt::format("  {:<6}{:<7} {}{}\n", plain(processor["core"]), plain(processor["processor"]),
                        plain(processor["state"]),
                        processor.contains("waits_for") ? " for " + plain(processor["waits_for"]) : "");
    for (const Json& frame : processor["call_stack"]) text += fmt::format("{:18}at {}\n", "", plain(frame));
  }
  if (!snapshot["buffers"].empty()) text += "circular buffers\n";
  for (const Json& buffer : snapshot["buffers"]) {
    text +=
        fmt::format("  {:<6}{}: {} of {} pages filled ({} pushed, {} popped), at {:#x}", plain(buffer["core"]),
                    plain(buffer["name"]), buffer["pushed"].get<std::int64_t>() - buffer["popped"].get<std::int64_t>(),
                    plain(buffer["pages"]), plain(buffer["pushed"]), plain(buffer["popped"]),
                    buffer["address"].get<std::uint64_t>());
    for (const Json& pointer : buffer["pointers"]) {
      text += fmt::format("; {} {}s at {:#x}", plain(pointer["processor"]), plain(pointer["end"]),
                          pointer["address"].get<std::uint64_t>());
    }
    text += '\n';
  }
  if (!snapshot["semaphores"].empty()) text += "semaphores\n";
  for (const Json& semaphore : snapshot["semaphores"]) {
    text +=
        fmt::format("  {:<6}{} = {}\n", plain(semaphore["core"]), plain(semaphore["id"]), plain(semaphore["value"]));
  }
  text += snapshot["transfers"].empty() ? "no transfer is in flight\n" : "transfers in flight\n";
  for (const Json& transfer : snapshot["transfers"]) {
    text += fmt::format("  {:<6}{:<7} {} of {} B on NoC {}, between {:#x} and {:#x} in {}, from {}\n",
                        plain(transfer["core"]), plain(transfer["processor"]), plain(transfer["kind"]),
                        plain(transfer["bytes"]), plain(transfer["noc"]),
                        transfer["local_address"].get<std::uint64_t>(), transfer["remote_address"].get<std::uint64_t>(),
                        plain(transfer["remote"]), plain(transfer["source"]));
  }
  return text;
}

}  // namespace attnsim
