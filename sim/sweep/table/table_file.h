// A sweep's CSV file. It always holds the first rows in order; one that finishes early waits in FILE.pending.
#pragma once

#include "sim/sweep/table/journal.h"
#include "sim/sweep/table/old_rows.h"

namespace attnsim {

/// What to do with a file that is already there.
enum class Existing : std::uint8_t { kRefuse, kResume, kOverwrite };

class TableFile {
 public:
  /// On resuming, rows with another fingerprint move to `old_rows`. Throws InputError if the file is not a table of
  /// these points, and then leaves it as it was.
  TableFile(const Sweep& sweep, const std::string& path, Existing existing);
  TableFile(const TableFile&) = delete;
  TableFile& operator=(const TableFile&) = delete;
  ~TableFile();

  const std::string& path() const { return file_.path(); }
  /// The first point that has no row.
  std::size_t in_order() const { return in_order_; }
  std::size_t finished() const { return in_order_ + early_.size(); }
  const std::map<std::size_t, SweepRow>& waiting() const { return early_; }
  bool has(std::size_t point) const { return point < in_order_ || early_.contains(point); }

  /// The row is on disk when this returns. A second row for a point is ignored.
  void add(const SweepRow& row);
  /// Drops the rows for which `is_dropped` holds. The rows after them wait.
  void reopen(const std::function<bool(const SweepRow&)>& is_dropped);
  /// Reads back the rows that are in the file, in order. Rows that wait are not among them.
  void for_each_row(const std::function<void(const SweepRow&)>& take) const;
  OldRows& old_rows() { return old_rows_; }

 private:
  std::string pending_path() const { return path() + ".pending"; }
  [[noreturn]] void refuse_as_foreign(std::size_t line) const;
  void check_pending_is_a_journal() const;
  std::string check_is_of_these_points();
  void resume();
  void keep_waiting(const SweepRow& row);
  void write_due_rows();

  const Sweep& sweep_;
  LineFile file_;
  OldRows old_rows_;
  std::size_t in_order_ = 0;
  std::map<std::size_t, SweepRow> early_;
  std::optional<Journal> pending_;
};

}  // namespace attnsim
