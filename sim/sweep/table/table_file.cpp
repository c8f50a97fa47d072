#include "sim/sweep/table/table_file.h"

#include <fmt/core.h>

#include <fstream>

#include "base/error.h"
#include "base/text/csv.h"
#include "base/text/text.h"

namespace attnsim {

TableFile::TableFile(const Sweep& sweep, const std::string& path, Existing existing)
    : sweep_(sweep), file_(path), old_rows_(sweep, path) {
  check_pending_is_a_journal();
  if (existing == Existing::kResume) {
    resume();
  } else {
    if (existing == Existing::kRefuse && file_.size() != 0)
      throw InputError(fmt::format("'{}' exists; add --resume to go on with it, or --overwrite to replace it", path));
    file_.truncate(0);
    std::remove(pending_path().c_str());
  }
  if (file_.size() == 0) file_.append(header_line(sweep));
  write_due_rows();
}

TableFile::~TableFile() {
  if (early_.empty()) std::remove(pending_path().c_str());
}

void TableFile::check_pending_is_a_journal() const {
  std::string line;
  if (!std::getline(std::ifstream(pending_path()), line)) return;
  if (parse_integer(line.substr(0, line.find(',')))) return;
  throw InputError(fmt::format("cannot write '{}': it exists and holds no sweep's rows", pending_path()));
}

void TableFile::refuse_as_foreign(std::size_t line) const {
  throw InputError(fmt::format(
      "{}:{}: this is from a different sweep, or was edited. To resume, the varied keys and their values must be the "
      "same",
      path(), line));
}

/// Counts the rows. Returns what follows the last whole line, which must be something that a kill could have cut short.
std::string TableFile::check_is_of_these_points() {
  const auto start_of_row = [&] { return in_order_ < sweep_.size() ? csv_line(sweep_.values(in_order_)) + "," : "\n"; };
  std::string header;
  std::string cut_short = file_.read([&](std::string_view line) {
    if (header.empty()) {
      // Only the header's ends are compared, since another release may have had other result columns.
      header = without_bom(line);
      if (!header.starts_with(csv_line(sweep_.keys()) + ",status,") || !header.ends_with(",sweep"))
        refuse_as_foreign(1);
      return;
    }
    const bool is_old = line.starts_with(start_of_row()) && other_fingerprint(sweep_, line);
    if (!is_old && !SweepRow::parse(sweep_, in_order_, line)) refuse_as_foreign(in_order_ + 2);
    ++in_order_;
  });
  const std::string start = header.empty() ? header_line(sweep_) : start_of_row();
  if (!start.starts_with(cut_short) && (header.empty() || !cut_short.starts_with(start)))
    refuse_as_foreign(header.empty() ? 1 : in_order_ + 2);
  if (!header.empty()) old_rows_.set_header(header);
  return cut_short;
}

void TableFile::resume() {
  const std::string cut_short = check_is_of_these_points();
  file_.read([&](std::string_view line) { old_rows_.take(line); });
  // An editor may have saved the last row without its line end.
  old_rows_.take(cut_short);
  old_rows_.take_from_journal(pending_path());
  file_.truncate(file_.size() - cut_short.size());
  early_ = Journal::rows_in(pending_path(), sweep_, 0);
  reopen([](const SweepRow& /*row*/) { return false; });
  std::erase_if(early_, [&](const auto& entry) { return entry.first < in_order_; });
}

void TableFile::keep_waiting(const SweepRow& row) {
  if (!pending_) pending_.emplace(pending_path());
  pending_->add(row);
  early_.insert_or_assign(row.point(), row);
}

void TableFile::add(const SweepRow& row) {
  if (has(row.point())) return;
  if (row.point() != in_order_) return keep_waiting(row);
  early_.emplace(row.point(), row);
  write_due_rows();
}

void TableFile::reopen(const std::function<bool(const SweepRow&)>& is_dropped) {
  std::erase_if(early_, [&](const auto& entry) { return is_dropped(entry.second); });
  std::size_t kept = 0;
  for_each_row([&](const SweepRow& row) {
    if (is_dropped(row)) return;
    if (row.point() == kept) {
      ++kept;
    } else {
      keep_waiting(row);
    }
  });
  file_.keep_lines(kept == 0 ? 0 : kept + 1);
  if (kept == 0) file_.append(header_line(sweep_));
  in_order_ = kept;
}

void TableFile::write_due_rows() {
  const bool any_waited = early_.size() > 1;
  for (; early_.contains(in_order_); early_.erase(in_order_++)) file_.append(early_.at(in_order_).line());
  if (pending_ && any_waited && early_.empty()) pending_->clear();
}

void TableFile::for_each_row(const std::function<void(const SweepRow&)>& take) const {
  std::size_t lines = 0;
  file_.read([&](std::string_view line) {
    if (lines++ == 0) return;
    if (const std::optional<SweepRow> row = SweepRow::parse(sweep_, lines - 2, line)) take(*row);
  });
}

}  // namespace attnsim
