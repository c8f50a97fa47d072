// One issuer's cp.async copies, or its wgmma products: work that goes on by itself, and is waited for in order.
#pragma once

#include <deque>

#include "models/gpu/ordering/knowledge.h"

namespace attnsim::gpu {

class CommitGroups {
 public:
  /// The work up to `over`, which ends at the cycle `done`.
  struct Work {
    Milestone over;
    double done = 0;
  };

  explicit CommitGroups(std::uint32_t strand) : latest_{{strand, 0}} {}

  const Work& latest() const { return latest_; }
  /// The end of the work that will be added next.
  Milestone next() const { return {latest_.over.strand, latest_.over.count + 1}; }
  void add(double done) { latest_ = {next(), done}; }
  /// Closes a group over all the work so far.
  void commit() { groups_.push_back(latest_); }
  /// Removes the oldest groups until `pending` are left, and returns the work that a waiter must then wait for.
  Work retire(std::uint32_t pending) {
    Work last;
    for (; groups_.size() > pending; groups_.pop_front()) last = groups_.front();
    return last;
  }

 private:
  Work latest_;
  std::deque<Work> groups_;
};

}  // namespace attnsim::gpu
