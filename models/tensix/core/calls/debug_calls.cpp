#include "models/tensix/core/calls/debug_calls.h"

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "base/error.h"
#include "models/tensix/core/checks/hart_faults.h"

namespace attnsim::tensix {
namespace {

constexpr std::size_t kMaxOpenZones = 4096;
constexpr std::size_t kMaxLine = 4096;

}  // namespace

std::string DebugCalls::name_argument() const { return processor_.hart().text_at(processor_.hart().argument(0)); }

bool DebugCalls::serve(std::uint32_t service) {
  World& world = processor_.world();
  Hart& hart = processor_.hart();
  const Origin origin = processor_.origin();
  const auto wide_argument = [&] { return std::uint64_t{hart.argument(2)} << 32 | hart.argument(1); };
  const auto emit = [&](trace::EventKind kind, const std::string& label, std::uint64_t value) {
    if (!world.tracing()) return;
    world.emit({.kind = kind,
                .actor = origin.actor,
                .site = origin.site,
                .other = world.names.label_of(label),
                .value = static_cast<std::int64_t>(value)});
  };
  switch (service) {
    case ATTNSIM_ASSERT_FAILED:
      world.raise(FindingKind::kAssert, origin, [] { return Diagnosis{.message = "this assertion fails"}; });
      processor_.halt();
      return false;
    case ATTNSIM_PRINT:
      print(hart.argument(0), wide_argument());
      hart.finish(1);
      return true;
    case ATTNSIM_CYCLES:
      hart.finish(world.spec.riscv.l1_load_cycles, static_cast<std::uint32_t>(hart.time()));
      return true;
    case ATTNSIM_DELAY: hart.finish(hart.argument(0)); return true;
    case ATTNSIM_MARK: emit(trace::EventKind::kMark, name_argument(), wide_argument()); break;
    case ATTNSIM_ZONE_BEGIN:
      if (open_zones_.size() == kMaxOpenZones)
        throw NotModelled(fmt::format("zones that nest more than {} deep are not modelled", kMaxOpenZones));
      open_zones_.push_back({name_argument(), world.names.actor(origin.actor), world.now()});
      emit(trace::EventKind::kZoneBegin, open_zones_.back().name, 0);
      break;
    case ATTNSIM_ZONE_END: close_zone(); break;
    default: reject_call(processor_);
  }
  hart.finish(world.spec.library.zone_call_cycles);
  return true;
}

void DebugCalls::close_zone() {
  World& world = processor_.world();
  if (open_zones_.empty()) return;
  open_zones_.back().end = world.now();
  if (world.zones.size() < kMaxZones) {
    world.zones.push_back(std::move(open_zones_.back()));
  } else {
    world.advise(FindingKind::kRefused, processor_.origin(), [] {
      return Diagnosis{.message =
                           fmt::format("the result lists only the first {} zones; a trace has them all", kMaxZones)};
    });
  }
  open_zones_.pop_back();
  world.emit({.kind = trace::EventKind::kZoneEnd, .actor = processor_.agent()});
}

PrintFormat::Value DebugCalls::value_of(std::uint32_t kind, std::uint64_t bits) const {
  const auto low = static_cast<std::uint32_t>(bits);
  switch (kind) {
    case ATTNSIM_PRINT_TEXT: return processor_.hart().text_at(low);
    case ATTNSIM_PRINT_CHAR: return static_cast<char>(low);
    case ATTNSIM_PRINT_SIGNED: return static_cast<std::int64_t>(bits);
    case ATTNSIM_PRINT_FLOAT: return std::bit_cast<float>(low);
    default: return bits;
  }
}

void DebugCalls::print(std::uint32_t kind, std::uint64_t value) {
  const auto low = static_cast<std::uint32_t>(value);
  if (pending_) {
    pending_->values.push_back(value_of(kind, value));
  } else if (kind == ATTNSIM_PRINT_FORMAT) {
    pending_ = {processor_.hart().text_at(low), std::min<std::size_t>(value >> 32, kMaxLine)};
  } else if (kind == ATTNSIM_PRINT_RADIX) {
    radix_ = low;
  } else if (kind == ATTNSIM_PRINT_WIDTH) {
    width_ = std::min(low, 64U);
  } else if (kind >= ATTNSIM_PRINT_PRECISION) {
    precision_ = std::min(low, 64U);
  } else {
    write(fmt::format("{:>{}}", streamed(value_of(kind, value)), std::exchange(width_, 0)));
  }
  if (pending_ && pending_->values.size() == pending_->expected) write(std::exchange(pending_, std::nullopt)->text());
}

std::string DebugCalls::streamed(const PrintFormat::Value& value) const {
  const auto text_of = [&]<typename Held>(const Held& held) {
    if constexpr (std::is_same_v<Held, float>) {
      return fmt::format("{:.{}g}", held, precision_);
    } else if constexpr (std::is_same_v<Held, std::int64_t> || std::is_same_v<Held, std::uint64_t>) {
      if (radix_ == 16) return fmt::format("{:x}", held);
      if (radix_ == 8) return fmt::format("{:o}", held);
    }
    return fmt::format("{}", held);
  };
  return std::visit(text_of, value);
}

void DebugCalls::write(std::string_view text) {
  for (const char letter : text) {
    // Control characters could drive the user's terminal.
    if (letter != '\n') line_ += letter == '\t' || static_cast<unsigned char>(letter) >= ' ' ? letter : '?';
    if (letter == '\n' || line_.size() >= kMaxLine) flush();
  }
}

void DebugCalls::flush() {
  if (line_.empty()) return;
  World& world = processor_.world();
  if (world.options.print) {
    world.options.print(fmt::format("[{} {} @{}] {}", processor_.core().coord().name(), name_of(processor_.unit()),
                                    world.now(), line_));
  }
  line_.clear();
}

}  // namespace attnsim::tensix
