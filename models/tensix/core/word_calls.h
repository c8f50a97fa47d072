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

  /// The processor's clock may have changed.
  void forget_publication() {
    if (publication_) drop_publication();
  }

 private:
  [[gnu::noinline]] void drop_publication() { publication_.reset(); }
  bool reaches_l1(std::uint32_t address, bool writes);
  bool may_change_while_read(std::uint32_t word, LoadRole role) const;
  Wait describe_poll();
  void check_defined(std::uint32_t address);
  void note_passed_wait(std::uint32_t address, std::uint32_t wanted);

  Processor& processor_;
  ChipMemory& l1_;
  Publications::Ref publication_;  ///< Shared by a run of stores.
  /// For each wait and word: what it last wanted, and how many signals the word had had by then.
  std::map<std::pair<trace::SiteId, trace::ObjectId>, std::pair<std::uint32_t, std::uint64_t>> passed_waits_;
};

}  // namespace attnsim::tensix
