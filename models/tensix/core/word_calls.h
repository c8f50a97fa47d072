// A processor's own loads and stores of L1, and its waits on words there.
#pragma once

#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

/// Each returns whether the processor runs on.
class WordCalls {
 public:
  explicit WordCalls(Processor& processor) : processor_(processor), l1_(processor.core().l1()) {}

  bool load();
  bool store();
  bool serve(std::uint32_t service);

  /// At a call or a poll. Whoever sees the stores so far learns nothing of what follows.
  void end_run_of_stores() {
    if (!run_sites_.empty()) end_run();
  }

  /// What it knew at its last store; null if it has made none.
  const Publication* last_publication() const { return publication_.get(); }

 private:
  void end_run();
  void begin_access();
  void end_moment();
  bool reaches_l1(std::uint32_t address, bool writes);
  bool may_change_while_read(std::uint32_t word, LoadRole role) const;
  Wait describe_poll();
  void check_defined(std::uint32_t address);
  void note_passed_wait(std::uint32_t address, std::uint32_t wanted);

  Processor& processor_;
  ChipMemory& l1_;
  std::vector<trace::SiteId> run_sites_;  ///< Of the loads and stores since the first store of a run.
  Publications::Ref publication_;         ///< Shared by the stores of one moment.
  bool is_publication_current_ = false;
  bool has_stored_ = false;  ///< At this tick of the clock.
  /// For each wait and word: what it last wanted, and how many signals the word had had by then.
  std::map<std::pair<trace::SiteId, trace::ObjectId>, std::pair<std::uint32_t, std::uint64_t>> passed_waits_;
};

}  // namespace attnsim::tensix
