// Reads a run's outputs back, and finds what is wrong with them besides their values.
#pragma once

#include "kernels/tensix/plan.h"
#include "models/tensix/chip.h"

namespace attnsim {

class OutputAudit {
 public:
  /// With `report` false it only reads.
  OutputAudit(tensix::Chip& chip, bool report) : chip_(chip), report_(report) {}

  const tensix::ChipSpec& spec() const { return chip_.world().spec; }
  void read_page(const tensix::Buffer& buffer, std::uint64_t page, std::span<std::uint8_t> bytes,
                 std::span<std::uint8_t> undefined) const;
  Tile read_tile(const tensix::Buffer& buffer, std::uint64_t page, TileFormat format = {}) const;

  /// Copies part of a tile's row, which must all be defined.
  void take_row(const tensix::Buffer& buffer, std::uint64_t page, const Tile& tile, std::uint32_t row,
                std::span<float> values) const;

  bool was_written(const tensix::Buffer& buffer, std::uint64_t page, std::uint32_t offset) const;
  /// Raises `uninitialized` at the write that put undefined bits in that byte, or `unwritten_output` if none did.
  void report_gap(const tensix::Buffer& buffer, std::uint64_t page, std::uint32_t offset) const;
  /// Raises `nan`, for an output that is not finite where its reference is.
  void report_non_finite(const std::string& where) const;
  /// For an output that is wrong with no error to say why: notes each line that did something odd.
  void note_oddities() const;

 private:
  void report_undefined(Origin write, const std::string& place) const;
  void relate_undefined_operands(tensix::MemoryId core, Diagnosis& diagnosis) const;

  tensix::Chip& chip_;
  bool report_;
  mutable std::set<std::pair<std::string, trace::SiteId>> reported_;
};

}  // namespace attnsim
