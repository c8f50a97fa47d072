// One row of the timeline: a value that changes with time, from cycle 0 on.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "traces/events/event.h"

namespace attnsim::viz {

class Track {
 public:
  struct Span {
    Cycle cycles;
    std::uint32_t value;
  };
  using Spans = std::vector<Span>;
  /// Replaces neighbouring spans by fewer that last as long together.
  using Summarise = std::function<Spans(const Spans&)>;

  /// The track has `value` from where it ends up to `cycle`. Returns the number of spans added.
  std::size_t extend(Cycle cycle, std::uint32_t value);
  /// Summarises each stretch of short spans that lasts `resolution`, but for the last `kept` spans.
  void coarsen(Cycle resolution, std::size_t kept, const Summarise& summarise);

  Cycle end() const { return end_; }
  const Spans& spans() const { return spans_; }
  /// Base64 of the cycles and the value of each span, as base-128 varints.
  std::string encoded() const;

 private:
  Spans spans_;
  Cycle end_ = 0;
};

}  // namespace attnsim::viz
