#include "viz/finding_text.h"

#include <fmt/format.h>

#include <span>

#include "traces/events/text.h"
#include "viz/hang_text.h"

namespace attnsim::viz {
namespace {

std::string quoted_line(const trace::Site& site) {
  return site.text.empty() ? "" : "    | " + printable(site.text) + "\n";
}

std::string prefix(const trace::Site& site) { return site.source.empty() ? "" : printable(site.source) + ": "; }

std::string where(const trace::Finding& finding) {
  constexpr std::size_t kCoresShown = 4;
  std::string text = finding.actor.name.empty() ? "" : describe(finding.actor) + ", ";
  text += fmt::format("at cycle {}", finding.cycle);
  if (finding.count > 1) text += fmt::format("; {} times in all", finding.count);
  if (finding.cores.size() > 1) {
    const auto shown = std::span(finding.cores).first(std::min(kCoresShown, finding.cores.size()));
    text += fmt::format(", on {} cores ({}{})", finding.cores.size(), fmt::join(shown, " "),
                        shown.size() < finding.cores.size() ? " ..." : "");
  }
  return printable(text);
}

std::string finding_text(const trace::Finding& finding) {
  const bool is_error = finding.severity == trace::Severity::kError;
  std::string text = fmt::format("{}{}: {}: {}\n", prefix(finding.site), is_error ? "error" : "note",
                                 name_of(finding.kind), printable(finding.message));
  if (!is_error) return text;
  text += quoted_line(finding.site) + "  " + where(finding) + "\n";
  for (const trace::RelatedSite& other : finding.related)
    text += "  " + prefix(other.site) + printable(other.role) + "\n" + quoted_line(other.site);
  return finding.cure.empty() ? text : text + "  cure: " + printable(finding.cure) + "\n";
}

}  // namespace

std::string faults_text(const std::vector<trace::Finding>& findings, const trace::HangReport& hang) {
  std::string errors;
  std::string notes;
  for (const trace::Finding& finding : findings) {
    if (finding.kind == trace::FindingKind::kDeadlock && hang.is_hang()) continue;
    if (finding.severity == trace::Severity::kError) {
      errors += finding_text(finding) + "\n";
    } else {
      notes += finding_text(finding);
    }
  }
  if (!errors.empty() && hang.is_hang()) errors += "The hang may only follow from the above, so mend that first.\n";
  return errors + (hang.is_hang() ? hang_text(hang) + "\n" : "") + (notes.empty() ? "" : notes + "\n");
}

}  // namespace attnsim::viz
