// Collects findings: groups like ones, applies the user's silences, and tells causes from consequences.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "traces/finding.h"
#include "traces/hang.h"

namespace attnsim {

using trace::FindingKind;

/// Hides findings of a kind: at `source` ("reader.cpp:12", or a whole file), or everywhere if that is empty.
struct Silence {
  FindingKind kind;
  std::string source;
};

/// Where a finding is raised.
struct Origin {
  trace::ActorId actor = trace::kNone;
  trace::SiteId site = trace::kNone;
};

/// The words of a finding.
struct Diagnosis {
  std::string message;
  std::string cure;
  std::vector<trace::RelatedSite> related;
  std::string subject;       ///< The buffer concerned. Later findings about it are taken to follow from the first.
  bool advice = false;       ///< A note in any case.
  bool consequence = false;  ///< A note if any error came before.
};

/// A hang's root as a finding.
Diagnosis diagnosis_of(const trace::HangRoot& root);

class Findings {
 public:
  Findings(const trace::Catalog& catalog, std::vector<Silence> silences);

  /// `describe` returns the Diagnosis, and is called only the first time that `kind` occurs at `origin`.
  /// Returns the finding if it is a new one.
  template <typename Describe>
  const trace::Finding* raise(FindingKind kind, Origin origin, Cycle cycle, Describe describe) {
    if (count_repeat(raised_, kind, origin)) return nullptr;
    return add(raised_, kind, origin, cycle, describe());
  }
  /// As `raise`, for a note at a line that may yet have an error of the same kind, which is then no repeat of it.
  template <typename Describe>
  const trace::Finding* advise(FindingKind kind, Origin origin, Cycle cycle, Describe describe) {
    if (count_repeat(advised_, kind, origin)) return nullptr;
    Diagnosis diagnosis = describe();
    diagnosis.advice = true;
    return add(advised_, kind, origin, cycle, std::move(diagnosis));
  }

  bool silenced(FindingKind kind, const std::string& source) const;
  bool has_error() const { return has_error_; }
  /// Errors, then notes; each in the order found.
  std::vector<trace::Finding> sorted() const;

 private:
  static constexpr std::size_t kSilenced = SIZE_MAX;
  using ByOrigin = std::map<std::tuple<FindingKind, trace::ActorId, trace::SiteId>, std::size_t>;

  bool count_repeat(const ByOrigin& earlier, FindingKind kind, Origin origin);
  const trace::Finding* add(ByOrigin& earlier, FindingKind kind, Origin origin, Cycle cycle, Diagnosis diagnosis);

  const trace::Catalog& catalog_;
  std::vector<Silence> silences_;
  std::vector<trace::Finding> findings_;
  ByOrigin raised_;
  ByOrigin advised_;
  std::map<std::tuple<FindingKind, bool, std::string>, std::size_t> by_source_;
  std::set<std::string> faulty_subjects_;
  bool has_error_ = false;
};

}  // namespace attnsim
