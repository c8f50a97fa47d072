// A processor's own loads and stores of L1, and its waits on words there.
#pragma once

#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

class WordCalls {
 public:
  explicit WordCalls(Processor& processor) : processor_(processor), l1_(processor.core().l1()) {}

  /// Each of these three returns whether the processor runs on.
  bool load();
  bool store();
  bool serve(std::uint32_t service);

  /// Called at each trap and poll. It advances the clock, so that a processor that sees the stores so far is not
  /// ordered after anything that this one does later.
  void end_run_of_stores() {
    if (!run_sites_.empty()) end_run();
  }

  /// What the processor knew at its last store; null if it has made none.
  const Publication* last_publication() const { return publication_.get(); }

 private:
  void end_run();
  void begin_access();
  void end_tick();
  bool reaches_l1(std::uint32_t address, bool writes);
  bool may_change_while_read(std::uint32_t word, LoadRole role) const;
  Wait describe_poll();
  void check_defined(std::uint32_t address);
  void note_passed_wait(std::uint32_t address, std::uint32_t wanted);

  Processor& processor_;
  ChipMemory& l1_;
  std::vector<trace::SiteId> run_sites_;  ///< The sites of the loads and stores in the present run of stores.
  Publications::Ref publication_;         ///< Shared by the stores of one tick of the clock.
  bool is_publication_current_ = false;
  bool has_stored_ = false;  ///< Whether there was a store at the present tick.
  /// For each wait and word: what it last wanted, and how many signals the word had had by then.
  std::map<std::pair<trace::SiteId, trace::ObjectId>, std::pair<std::uint32_t, std::uint64_t>> passed_waits_;
};

}  // namespace attnsim::tensix
