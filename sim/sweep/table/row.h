// One line of a sweep's table. Scripts rely on these columns: add, but never rename or remove.
#pragma once

#include <array>
#include <optional>

#include "sim/sweep/sweep.h"

namespace attnsim {

inline constexpr int kSweepFormatVersion = 1;
inline constexpr std::size_t kFingerprintDigits = 10;

/// The columns that follow the varied keys.
inline constexpr std::array<std::string_view, 16> kResultColumns = {"status",
                                                                    "cycles",
                                                                    "time_us",
                                                                    "bound",
                                                                    "reason",
                                                                    "local_bytes",
                                                                    "dram_read_bytes",
                                                                    "dram_write_bytes",
                                                                    "dram_utilisation",
                                                                    "noc_transactions",
                                                                    "rel_error",
                                                                    "model_error_pct",
                                                                    "cache_waste_bytes",
                                                                    "tokens_per_second",
                                                                    "time_limit_s",
                                                                    "sweep"};

class SweepRow {
 public:
  /// Reads a line of a table. Gives nothing unless it has that point's values and this sweep's fingerprint.
  static std::optional<SweepRow> parse(const Sweep& sweep, std::size_t point, std::string_view line);
  /// `results` are the cells of the first kResultColumns. The other cells are left empty.
  SweepRow(const Sweep& sweep, std::size_t point, std::vector<std::string> results);

  std::size_t point() const { return point_; }
  const std::string& line() const { return line_; }
  const std::string& text(std::string_view column) const;
  std::optional<double> number(std::string_view column) const;
  bool is_ok() const { return text("status") == "ok"; }
  /// A copy with that one cell changed.
  SweepRow with(const Sweep& sweep, std::string_view column, std::string text) const;
  /// Whether the point crashed, or was stopped at a time limit below `seconds`, which is 0 if none is given.
  bool deserves_retry(unsigned seconds) const;

 private:
  std::size_t point_;
  std::vector<std::string> results_;
  std::string line_;
};

std::string header_line(const Sweep& sweep);

/// The fingerprint that ends the line, if it is a whole one and not this sweep's.
std::optional<std::string> other_fingerprint(const Sweep& sweep, std::string_view line);

}  // namespace attnsim
