#include "viz/hang_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "traces/events/text.h"

namespace attnsim::viz {
namespace {

using trace::BlockedActor;
using trace::HangReport;
using trace::HangRoot;
using Lines = std::vector<std::string>;

constexpr std::size_t kScreenLines = 30;
constexpr std::size_t kScreenColumns = 120;
constexpr std::size_t kMaxParagraphLines = 5;
constexpr std::size_t kMaxRelatedLines = 3;
constexpr std::size_t kMaxBriefRootLines = 4;
constexpr std::size_t kLinesKeptForVictims = 7;

/// The longest start of `text` that fits in `bytes` and splits no character.
std::string_view head(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (text[bytes] & 0xc0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

std::string one_line(std::string_view raw) {
  const std::string text = printable(raw);
  return text.size() <= kScreenColumns ? text : std::string(head(text, kScreenColumns - 3)) + "...";
}

void add_paragraph(Lines& lines, std::string_view raw) {
  const std::string text = printable(raw);
  const std::size_t width = kScreenColumns - 2;
  std::string_view rest = text;
  for (std::size_t line = 1; line < kMaxParagraphLines && rest.size() > width; ++line) {
    const std::size_t space = rest.rfind(' ', width);
    const std::string_view part = head(rest, std::min(space, width));
    lines.push_back(fmt::format("  {}", part));
    rest.remove_prefix(part.size() + (space != std::string_view::npos));
  }
  lines.push_back(one_line(fmt::format("  {}", rest)));
}

std::string source_of(const trace::Site& site) { return site.source.empty() ? "(no source line)" : site.source; }

std::string quote(const trace::Site& site) {
  const std::size_t start = site.text.find_first_not_of(" \t");
  return start == std::string::npos ? source_of(site) : fmt::format("{}: {}", source_of(site), site.text.substr(start));
}

std::string headline(const HangReport& report, std::size_t index) {
  const HangRoot& root = report.roots[index];
  const BlockedActor& blamed = report.blocked[root.members.front()];
  std::string cause(name_of(root.cause));
  std::replace(cause.begin(), cause.end(), '_', ' ');
  const std::int64_t other_cores = std::ssize(root.cores) - 1;
  // A trace does not say when an engine began to wait.
  const std::string since =
      blamed.actor.kind == trace::ActorKind::kEngine ? "" : fmt::format(", since cycle {}", blamed.since);
  return one_line(fmt::format("Root {}: {} at {}, {}{}{}", index + 1, cause, source_of(blamed.site),
                              describe(blamed.actor),
                              other_cores > 0 ? " and " + counted(other_cores, "more core") : "", since));
}

Lines root_in_full(const HangReport& report, std::size_t index) {
  const HangRoot& root = report.roots[index];
  Lines lines = {"", headline(report, index)};
  const trace::Site& site = report.blocked[root.members.front()].site;
  if (!site.source.empty()) lines.push_back(one_line("  > " + quote(site)));
  add_paragraph(lines, root.message + ".");
  for (std::size_t i = 0; i < std::min(root.related.size(), kMaxRelatedLines); ++i) {
    lines.push_back(one_line("  See " + quote(root.related[i])));
  }
  if (!root.last_operations.empty()) lines.emplace_back("  Last operations:");
  for (const std::string& operation : root.last_operations) lines.push_back(one_line("    " + operation));
  add_paragraph(lines, "Cure: " + root.cure);
  return lines;
}

/// The first root in full, the next ones too while they fit in `budget` lines, and then a line for each.
void add_roots(Lines& lines, const HangReport& report, std::size_t count, std::size_t budget) {
  std::size_t next = 0;
  for (; next < count; ++next) {
    const Lines full = root_in_full(report, next);
    const std::size_t brief_lines = std::min(count - next - 1, kMaxBriefRootLines);
    if (next > 0 && lines.size() + full.size() + brief_lines > budget) break;
    lines.insert(lines.end(), full.begin(), full.end());
  }
  if (next < count) lines.front() += " --json has every root in full.";
  for (; next < count && (lines.size() + 1 < budget || next + 1 == count); ++next)
    lines.push_back(headline(report, next));
  if (next < count) lines.push_back(fmt::format("... and {}", counted(count - next, "more root")));
}

struct VictimGroup {
  const BlockedActor* first = nullptr;
  std::int64_t count = 0;
};

/// The actors that only suffer from the hang, grouped by what they wait for, the largest group first.
std::vector<VictimGroup> group_victims(const HangReport& report) {
  std::vector<VictimGroup> groups;
  std::map<std::pair<std::string, trace::WaitKind>, std::size_t> group_index;
  for (const BlockedActor& actor : report.blocked) {
    if (actor.root || actor.idle) continue;
    const auto [entry, is_new] = group_index.try_emplace({actor.site.source, actor.wait}, groups.size());
    if (is_new) groups.push_back({&actor});
    ++groups[entry->second].count;
  }
  std::stable_sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) { return a.count > b.count; });
  return groups;
}

void add_victims(Lines& lines, const std::vector<VictimGroup>& groups) {
  if (groups.empty()) return;
  if (lines.size() + 3 <= kScreenLines) lines.emplace_back();
  lines.emplace_back("Waiting as a result:");
  std::size_t next = 0;
  for (; next < groups.size() && (lines.size() + 1 < kScreenLines || next + 1 == groups.size()); ++next) {
    const BlockedActor& first = *groups[next].first;
    lines.push_back(
        one_line(fmt::format("  {:>4} at {}: {}{} for {}", groups[next].count, source_of(first.site),
                             groups[next].count > 1 ? "such as " : "", describe(first.actor), first.waits_for)));
  }
  std::int64_t rest = 0;
  for (std::size_t i = next; i < groups.size(); ++i) rest += groups[i].count;
  if (rest > 0) lines.push_back(fmt::format("  {:>4} in {}", rest, counted(groups.size() - next, "other wait")));
}

Lines idle_lines(const HangReport& report) {
  Lines lines = {fmt::format("No hang: the kernel is idle after cycle {}, with {} waiting for more work.",
                             report.last_progress, counted(std::ssize(report.blocked), "actor"))};
  if (!report.roots.empty()) add_paragraph(lines, report.roots.front().message + ".");
  return lines;
}

Lines hang_lines(const HangReport& report) {
  const auto count_blocked = [&](auto holds) {
    return std::count_if(report.blocked.begin(), report.blocked.end(), holds);
  };
  const auto idle = count_blocked([](const BlockedActor& actor) { return actor.idle; });
  const auto victims = count_blocked([](const BlockedActor& actor) { return !actor.root && !actor.idle; });
  const auto roots = std::count_if(report.roots.begin(), report.roots.end(),
                                   [](const HangRoot& root) { return root.cause != trace::HangCause::kIdle; });
  Lines lines = {fmt::format("Hang: no progress after cycle {}. {}, {}{}.", report.last_progress,
                             counted(roots, "root"), counted(victims, "victim"),
                             idle > 0 ? fmt::format(", {} idle", idle) : "")};
  const std::vector<VictimGroup> groups = group_victims(report);
  add_roots(lines, report, roots,
            kScreenLines - (groups.empty() ? 0 : std::min(groups.size() + 2, kLinesKeptForVictims)));
  add_victims(lines, groups);
  return lines;
}

}  // namespace

std::string hang_text(const HangReport& report) {
  if (report.blocked.empty()) return "";
  std::string text;
  for (const std::string& line : report.is_hang() ? hang_lines(report) : idle_lines(report)) text += line + '\n';
  return text;
}

}  // namespace attnsim::viz
