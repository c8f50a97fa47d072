#include "sim/sweep/table_file.h"

#include <fmt/core.h>

#include "models/common/error.h"
#include "models/common/text.h"
#include "sim/csv/csv.h"

namespace attnsim {

TableFile::TableFile(const Sweep& sweep, const std::string& path, Existing existing) : sweep_(sweep), file_(path) {
  if (existing == Existing::kRefuse && file_.size() != 0)
    throw InputError(fmt::format("'{}' exists; add --resume to go on with it, or --overwrite to replace it", path));
  if (existing == Existing::kResume) {
    resume();
  } else {
    file_.truncate(0);
    std::remove(pending_path().c_str());
  }
  if (file_.size() == 0) file_.append(header_line(sweep));
  write_due_rows();
}

TableFile::~TableFile() {
  if (early_.empty()) std::remove(pending_path().c_str());
}

void TableFile::refuse_as_foreign(std::size_t line) const {
  throw InputError(
      fmt::format("{}:{}: this is from a different sweep, or was edited. To resume, the keys, their values, the "
                  "files they name, --timing-only and attnsim's version must be the same",
                  path(), line));
}

void TableFile::resume() {
  const std::string cut_short = for_each_row([&](const SweepRow& /*row*/) { ++in_order_; });
  // Only what this sweep could have begun to write may be dropped.
  const bool is_header = cut_short.size() == file_.size();
  std::string start;
  if (is_header) {
    start = header_line(sweep_);
  } else if (in_order_ < sweep_.size()) {
    start = csv_line(sweep_.values(in_order_)) + ",";
  }
  const bool is_ours = start.starts_with(cut_short) || (!start.empty() && !is_header && cut_short.starts_with(start));
  if (!is_ours) refuse_as_foreign(is_header ? 1 : in_order_ + 2);
  file_.truncate(file_.size() - cut_short.size());
  early_ = Journal::rows_in(pending_path(), sweep_, in_order_);
}

void TableFile::add(const SweepRow& row) {
  if (has(row.point())) return;
  if (row.point() != in_order_) {
    if (!pending_) pending_.emplace(pending_path());
    pending_->add(row);
  }
  early_.emplace(row.point(), row);
  write_due_rows();
}

void TableFile::reopen_timed_out(unsigned seconds) {
  std::erase_if(early_, [&](const auto& entry) { return entry.second.deserves_retry(seconds); });
  std::size_t kept = in_order_;
  for_each_row([&](const SweepRow& row) {
    if (row.deserves_retry(seconds)) {
      kept = std::min(kept, row.point());
    } else if (row.point() > kept) {
      if (!pending_) pending_.emplace(pending_path());
      pending_->add(row);
      early_.emplace(row.point(), row);
    }
  });
  if (kept == in_order_) return;
  file_.keep_lines(kept + 1);
  in_order_ = kept;
}

void TableFile::write_due_rows() {
  const bool any_waited = early_.size() > 1;
  for (; early_.contains(in_order_); early_.erase(in_order_++)) file_.append(early_.at(in_order_).line());
  if (pending_ && any_waited && early_.empty()) pending_->clear();
}

std::string TableFile::for_each_row(const std::function<void(const SweepRow&)>& take) const {
  std::size_t line = 0;
  return file_.read([&](std::string_view text) {
    if (++line == 1) {
      if (without_bom(text) != header_line(sweep_)) refuse_as_foreign(line);
      return;
    }
    const std::optional<SweepRow> row = SweepRow::parse(sweep_, line - 2, text);
    if (!row) refuse_as_foreign(line);
    take(*row);
  });
}

}  // namespace attnsim
