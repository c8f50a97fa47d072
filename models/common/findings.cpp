#include "models/common/findings.h"

#include <algorithm>

namespace attnsim {

Diagnosis diagnosis_of(const trace::HangRoot& root) {
  Diagnosis diagnosis = {.message = root.message, .cure = root.cure, .consequence = true};
  for (const trace::Site& site : root.related) diagnosis.related.push_back({site, "the other party"});
  return diagnosis;
}

Findings::Findings(const trace::Catalog& catalog, std::vector<Silence> silences)
    : catalog_(catalog), silences_(std::move(silences)) {}

bool Findings::count_repeat(Weight weight, FindingKind kind, Origin origin) {
  if (origin.site == trace::kNone) return false;
  const auto known = by_origin_.find({weight, kind, origin.actor, origin.site});
  if (known == by_origin_.end()) return false;
  if (known->second != kSilenced) ++findings_[known->second].count;
  return true;
}

bool Findings::silenced(FindingKind kind, const std::string& source) const {
  return std::ranges::any_of(silences_, [&](const Silence& silence) {
    return silence.kind == kind &&
           (silence.source.empty() || source == silence.source || source.starts_with(silence.source + ":"));
  });
}

const trace::Finding* Findings::add(Weight weight, FindingKind kind, Origin origin, Cycle cycle, Diagnosis diagnosis) {
  const trace::Site site = origin.site == trace::kNone ? trace::Site{} : catalog_.site(origin.site);
  const trace::Actor actor = origin.actor == trace::kNone ? trace::Actor{} : catalog_.actor(origin.actor);
  std::size_t& index = by_origin_[{weight, kind, origin.actor, origin.site}];
  if (silenced(kind, site.source)) {
    index = kSilenced;
    return nullptr;
  }

  const std::string& place = site.source.empty() ? diagnosis.message : site.source;
  const auto [group, is_new] = by_source_.try_emplace({weight, kind, place}, findings_.size());
  index = group->second;
  if (!is_new) {
    trace::Finding& first = findings_[index];
    ++first.count;
    if (std::ranges::find(first.cores, actor.core) == first.cores.end()) first.cores.push_back(actor.core);
    return nullptr;
  }

  const bool follows = (diagnosis.consequence && has_error_) || faulty_subjects_.contains(diagnosis.subject);
  const bool is_error = weight == Weight::kFault && !follows;
  has_error_ |= is_error;
  if (is_error && !diagnosis.subject.empty()) faulty_subjects_.insert(diagnosis.subject);
  return &findings_.emplace_back(trace::Finding{.kind = kind,
                                                .severity = is_error ? trace::Severity::kError : trace::Severity::kNote,
                                                .cycle = cycle,
                                                .actor = actor,
                                                .site = site,
                                                .related = std::move(diagnosis.related),
                                                .message = std::move(diagnosis.message),
                                                .cure = std::move(diagnosis.cure),
                                                .cores = {actor.core}});
}

std::vector<trace::Finding> Findings::sorted() const {
  std::vector<trace::Finding> all = findings_;
  std::stable_partition(all.begin(), all.end(),
                        [](const auto& finding) { return finding.severity == trace::Severity::kError; });
  return all;
}

}  // namespace attnsim
