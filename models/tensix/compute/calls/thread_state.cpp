#include "models/tensix/compute/calls/thread_state.h"

#include <fmt/core.h>

#include "models/tensix/compute/coprocessor.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint32_t kAxisMask = 3U << ATTNSIM_OP_AXIS_SHIFT;
constexpr std::uint32_t kVariantMask = ATTNSIM_VECTOR_FUNCTION_MASK | ATTNSIM_VECTOR_APPROXIMATE | ATTNSIM_VECTOR_FAST;

std::string describe_mode(std::uint32_t mode, std::uint32_t flags) {
  constexpr std::array<std::string_view, 4> kBinary = {"add", "sub", "mul", "?"};
  constexpr std::array<std::string_view, 4> kBroadcast = {"", "_bcast_cols", "_bcast_rows", "_bcast_scalar"};
  constexpr std::array<std::string_view, 4> kAxis = {"row", "column", "scalar", "?"};
  const std::uint32_t op = flags & ATTNSIM_OP_MASK;
  const std::uint32_t axis = (flags & kAxisMask) >> ATTNSIM_OP_AXIS_SHIFT;
  switch (mode) {
    case ATTNSIM_MODE_COPY: return (flags & ATTNSIM_OP_TRANSPOSE) != 0 ? "transpose_wh_tile" : "copy_tile";
    case ATTNSIM_MODE_ELEMENTWISE: return fmt::format("{}_tiles{}", kBinary.at(op), kBroadcast.at(axis));
    case ATTNSIM_MODE_MATMUL: return "matmul";
    case ATTNSIM_MODE_REDUCE:
      return fmt::format("a {} {} reduction", kAxis.at(axis), op == ATTNSIM_OP_MAX ? "max" : "sum");
    case ATTNSIM_MODE_TILIZE: return "tilize_block";
    default: return "nothing";
  }
}

VectorFunction function_of(std::uint32_t function_and_flags) {
  return static_cast<VectorFunction>(function_and_flags & ATTNSIM_VECTOR_FUNCTION_MASK);
}

/// Whether a function keeps constants in the vector unit's few registers. The init of one such function undoes
/// another's.
bool loads_constants(VectorFunction function) {
  using enum VectorFunction;
  constexpr std::array kLoaders = {kExp, kReciprocal, kLog, kSqrt, kRsqrt, kSigmoid, kSilu, kTanh};
  return std::ranges::count(kLoaders, function) != 0;
}

bool is_fast_exp(std::uint32_t function_and_flags) {
  return (function_and_flags & kVariantMask) == (ATTNSIM_VECTOR_APPROXIMATE | ATTNSIM_VECTOR_FAST);
}

}  // namespace

template <typename Describe>
[[gnu::cold, gnu::noinline]] void ThreadState::raise(Describe describe, std::string_view cure,
                                                     trace::SiteId set_at) const {
  World& world = processor_->world();
  processor_->raise(FindingKind::kComputeState, [&] {
    Diagnosis diagnosis = {.message = describe(), .cure = std::string(cure)};
    if (set_at != trace::kNone) diagnosis.related = {world.related({processor_->agent(), set_at}, "last set it up")};
    return diagnosis;
  });
}

void ThreadState::set_mode(std::uint32_t mode, std::uint32_t flags) {
  if (mode == ATTNSIM_MODE_NONE) {
    end_rearranging();
    // An uninit has no effect on the mode unless the present mode is one that needs an uninit.
    if (mode_ != ATTNSIM_MODE_TILIZE && (mode_flags_ & ATTNSIM_OP_NEEDS_UNINIT) == 0) return;
  }
  mode_ = mode;
  mode_flags_ = flags;
  mode_site_ = here();
  if ((flags & ATTNSIM_OP_NEEDS_UNINIT) != 0 && processor_->unit() == Unit::kTrisc0) rearranged_at_ = here();
}

[[gnu::cold, gnu::noinline]] void ThreadState::report_missing_uninit() const {
  raise(
      [this] {
        return fmt::format("runs {}, but the unpacker still rearranges rows", describe_mode(mode_, mode_flags_));
      },
      "call tilize_uninit or untilize_uninit before the next operation's init", rearranged_at_);
}

[[gnu::cold, gnu::noinline]] void ThreadState::report_packer() const {
  if (is_rearranged()) {
    return raise([] { return "packs a tile, but the packer is set up to untilize"; }, "call pack_untilize_uninit first",
                 rearranged_at_);
  }
  raise([] { return "untilizes, but the packer is set up for whole tiles"; },
        "call pack_untilize_init or pack_untilize_dest_init first, and again after any full init");
}

std::uint32_t ThreadState::require_mode(std::uint32_t mode, std::uint32_t flags) {
  if (is_rearranged() && (mode_flags_ & ATTNSIM_OP_NEEDS_UNINIT) == 0) report_missing_uninit();
  // The unpacker does the same for every element-wise operation.
  const bool any_op = processor_->unit() == Unit::kTrisc0 && mode == ATTNSIM_MODE_ELEMENTWISE;
  const bool minds_transpose =
      mode == ATTNSIM_MODE_COPY && ((flags & ATTNSIM_OP_TRANSPOSE) != 0 || (mode_flags_ & ATTNSIM_OP_NO_COPY) != 0);
  const std::uint32_t compared =
      kAxisMask | (any_op ? 0 : ATTNSIM_OP_MASK) | (minds_transpose ? ATTNSIM_OP_TRANSPOSE : 0);
  if (mode == mode_ && (flags & compared) == (mode_flags_ & compared)) return mode_flags_;
  raise(
      [=, this] {
        return fmt::format("runs {}, but the engines are set up for {}", describe_mode(mode, flags),
                           describe_mode(mode_, mode_flags_));
      },
      "call this operation's init function first, and again after any other operation's", mode_site_);
  // The unpacker transposes as its init says, whichever call follows.
  return mode == mode_ && mode == ATTNSIM_MODE_COPY ? mode_flags_ : 0;
}

[[gnu::noinline]] void ThreadState::require_tilize(std::uint32_t tiles_across) {
  const std::uint32_t set = require_mode(ATTNSIM_MODE_TILIZE, 0) >> ATTNSIM_OP_WIDTH_SHIFT;
  if (set == 0 || set == tiles_across) return;
  raise(
      [=] {
        return fmt::format("tilizes rows of {} tiles, but the unpacker is set up for rows of {}", tiles_across, set);
      },
      "give tilize_init the same number of tiles", mode_site_);
}

DataFormat ThreadState::require_format(std::uint32_t port, const CircularBuffer& buffer) {
  static constexpr std::array<std::string_view, 3> kPorts = {"the SrcA unpacker", "the SrcB unpacker", "the packer"};
  const DataFormat stored = buffer.spec().format.data;
  const Format& set = formats_.at(port);
  if (set.format == stored) return stored;
  if (!set.format) {
    raise([=] { return fmt::format("{} was never given a format", kPorts.at(port)); },
          "begin with compute_kernel_hw_startup, mm_init, binary_op_init_common or init_sfpu");
    return stored;
  }
  raise(
      [=, &buffer] {
        return fmt::format("{} is set up for {}, but {} holds {}", kPorts.at(port), name_of(*set.format),
                           buffer.title(), name_of(stored));
      },
      port == ATTNSIM_PACKER ? "call pack_reconfig_data_format first"
                             : "call reconfig_data_format first; a matmul's right operand is SrcA",
      set.site);
  return is_integer_format(*set.format) ? stored : *set.format;
}

void ThreadState::init_vector(std::uint32_t function_and_flags, float scale) {
  const VectorFunction function = function_of(function_and_flags);
  initialised_functions_ |= 1U << static_cast<std::uint32_t>(function);
  if (!loads_constants(function)) return;
  loaded_constants_ = function_and_flags & kVariantMask;
  constants_site_ = here();
  exp_scale_ = scale;
}

[[gnu::noinline]] float ThreadState::require_vector_init(std::uint32_t function_and_flags) {
  const VectorFunction function = function_of(function_and_flags);
  if (!loads_constants(function)) return 1;
  const std::string_view name = name_of(function);
  if (((initialised_functions_ >> static_cast<std::uint32_t>(function)) & 1U) == 0) {
    raise([=] { return fmt::format("runs {0}_tile with no {0}_tile_init before it", name); },
          fmt::format("call {}_tile_init first", name));
  } else if (function_of(loaded_constants_) != function ||
             is_fast_exp(loaded_constants_) != is_fast_exp(function_and_flags)) {
    raise(
        [=] {
          return fmt::format("runs {}_tile, but the vector unit holds the constants of another function or variant",
                             name);
        },
        fmt::format("call {}_tile_init again, with the same template arguments", name), constants_site_);
  }
  return is_fast_exp(function_and_flags) ? exp_scale_ : 1;
}

void ThreadState::note_dst_step(DstStep step) {
  static constexpr std::array<std::string_view, 4> kCalls = {"tile_regs_acquire", "tile_regs_commit", "tile_regs_wait",
                                                             "tile_regs_release"};
  const bool takes = step == DstStep::kAcquire || step == DstStep::kWait;
  const auto index = static_cast<std::size_t>(step);
  if (takes == holds_dst_) {
    raise(
        [=] {
          return fmt::format("calls {} with no {} {}", kCalls.at(index), kCalls.at(index ^ 1U),
                             takes ? "since the last one" : "before it");
        },
        "each Dst section takes acquire, commit, wait and release, once each and in that order");
  }
  holds_dst_ = takes;
}

[[gnu::cold, gnu::noinline]] std::uint32_t ThreadState::report_slot(std::uint32_t slot) {
  if (!holds_dst_) {
    const bool packs = processor_->unit() == Unit::kTrisc2;
    raise([] { return "uses Dst without holding it"; }, packs
                                                            ? "pack between tile_regs_wait and tile_regs_release"
                                                            : "compute between tile_regs_acquire and tile_regs_commit");
  }
  const Coprocessor& coprocessor = *processor_->core().coprocessor();
  const std::uint32_t slots = dst_slots_;
  if (slot < slots) return slot;
  processor_->raise(FindingKind::kOutOfBounds, [=, &coprocessor] {
    return Diagnosis{.message = fmt::format("uses Dst slot {}, but a section holds {} tiles of {}-bit values", slot,
                                            slots, coprocessor.config().fp32_dst ? 32 : 16),
                     .cure = fmt::format("use slots 0 to {}, in more sections if need be", slots - 1),
                     .subject = "Dst"};
  });
  return slot % slots;
}

}  // namespace attnsim::tensix
