// Collects findings: groups like ones, applies the user's silences, and tells causes from consequences.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "traces/events/finding.h"
#include "traces/hang/hang.h"

namespace attnsim {

using trace::FindingKind;

/// Hides findings of a kind: at `source` ("reader.cpp:12", or a whole file), or everywhere if that is empty.
struct Silence {
  FindingKind kind;
  std::string source;
};

/// Who does something, and at which place in its code.
struct Origin {
  trace::ActorId actor = trace::kNone;
  trace::SiteId site = trace::kNone;
};

/// A fault is an error unless it follows from an earlier one. Advice is always a note. The two are counted apart.
enum class Weight : std::uint8_t { kFault, kAdvice };

/// The text of a finding.
struct Diagnosis {
  std::string message;
  std::string cure;
  std::vector<trace::RelatedSite> related;
  std::string subject;       ///< The buffer concerned. Later findings about it are taken to follow from the first.
  bool consequence = false;  ///< Makes the finding a note if any error came before it.
};

/// A hang's root as a finding.
Diagnosis diagnosis_of(const trace::HangRoot& root);

class Findings {
 public:
  Findings(const trace::Catalog& catalog, std::vector<Silence> silences);

  /// `describe` returns the Diagnosis, and is called only the first time that `kind` occurs at `origin`.
  /// Returns the finding if it is a new one.
  template <typename Describe>
  const trace::Finding* raise(Weight weight, FindingKind kind, Origin origin, Cycle cycle, Describe describe) {
    if (count_repeat(weight, kind, origin)) return nullptr;
    return add(weight, kind, origin, cycle, describe());
  }

  bool silenced(FindingKind kind, const std::string& source) const;
  bool has_error() const { return has_error_; }
  /// Errors, then notes; each in the order found.
  std::vector<trace::Finding> sorted() const;

 private:
  static constexpr std::size_t kSilenced = SIZE_MAX;

  bool count_repeat(Weight weight, FindingKind kind, Origin origin);
  const trace::Finding* add(Weight weight, FindingKind kind, Origin origin, Cycle cycle, Diagnosis diagnosis);

  const trace::Catalog& catalog_;
  std::vector<Silence> silences_;
  std::vector<trace::Finding> findings_;
  std::map<std::tuple<Weight, FindingKind, trace::ActorId, trace::SiteId>, std::size_t> by_origin_;
  std::map<std::tuple<Weight, FindingKind, std::string>, std::size_t> by_source_;
  std::set<std::string> faulty_subjects_;
  bool has_error_ = false;
};

}  // namespace attnsim
