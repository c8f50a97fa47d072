// What one TRISC has configured in its part of the coprocessor. An operation that does not match it is a
// `compute_state` finding: on silicon it computes something else, or hangs.
#pragma once

#include "models/tensix/compute/operations.h"
#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

class ThreadState {
 public:
  ThreadState(Processor& processor, std::uint32_t dst_slots) : processor_(&processor), dst_slots_(dst_slots) {}

  void set_mode(std::uint32_t mode, std::uint32_t flags);
  /// Checks that the thread was set up for this kind of operation. Returns the flags of the init call.
  std::uint32_t require_mode(std::uint32_t mode, std::uint32_t flags);
  void require_tilize(std::uint32_t tiles_across);

  /// Sets the packer to untilize, or to write whole tiles.
  void set_untilizing(bool untilizes) { rearranged_at_ = untilizes ? here() : trace::SiteId{trace::kNone}; }
  void require_packer(bool untilizes) const {
    if (untilizes != is_rearranged()) report_packer();
  }
  void end_rearranging() { rearranged_at_ = trace::kNone; }

  void set_format(std::uint32_t port, DataFormat format) { formats_.at(port) = {format, here()}; }
  bool has_format(std::uint32_t port, DataFormat format) const { return formats_[port].format == format; }
  /// Checks that a port is set to the buffer's format. Returns the format that the port will use, right or wrong.
  DataFormat require_format(std::uint32_t port, const CircularBuffer& buffer);

  void init_vector(std::uint32_t function_and_flags, float scale);
  /// Checks that a vector function was set up. Returns the scale that the init of a fast exp gave.
  float require_vector_init(std::uint32_t function_and_flags);

  void note_dst_step(DstStep step);
  /// Checks that the thread holds Dst and that the slot exists. Returns the slot that will be used.
  std::uint32_t require_slot(std::uint32_t slot) { return holds_dst_ && slot < dst_slots_ ? slot : report_slot(slot); }

 private:
  struct Format {
    std::optional<DataFormat> format;
    trace::SiteId site = trace::kNone;
  };

  bool is_rearranged() const { return rearranged_at_ != trace::kNone; }
  void report_packer() const;
  void report_missing_uninit() const;
  std::uint32_t report_slot(std::uint32_t slot);
  trace::SiteId here() const { return processor_->last_call(); }
  /// Raises a `compute_state` finding, whose message `describe()` gives.
  template <typename Describe>
  void raise(Describe describe, std::string_view cure, trace::SiteId set_at = trace::kNone) const;

  Processor* processor_;
  std::uint32_t dst_slots_;
  bool holds_dst_ = false;
  std::uint32_t mode_ = ATTNSIM_MODE_NONE;
  std::uint32_t mode_flags_ = 0;
  trace::SiteId mode_site_ = trace::kNone;
  trace::SiteId rearranged_at_ = trace::kNone;  ///< The init that set its unpacker or packer to tilize or untilize.
  std::array<Format, 3> formats_{};
  std::uint32_t initialised_functions_ = 0;
  std::uint32_t loaded_constants_ = ~0U;  ///< The init call whose constants the vector unit holds.
  trace::SiteId constants_site_ = trace::kNone;
  float exp_scale_ = 1;
};

}  // namespace attnsim::tensix
