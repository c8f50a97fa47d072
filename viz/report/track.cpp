#include "viz/report/track.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace attnsim::viz {

std::size_t Track::extend(Cycle cycle, std::uint32_t value) {
  if (cycle <= end_) return 0;
  const bool is_new = spans_.empty() || spans_.back().value != value;
  if (is_new) spans_.push_back({0, value});
  spans_.back().cycles += cycle - end_;
  end_ = cycle;
  return is_new ? 1 : 0;
}

void Track::coarsen(Cycle resolution, std::size_t kept, const Summarise& summarise) {
  Track coarse;
  Spans stretch;
  Cycle stretch_cycles = 0;
  const auto flush = [&] {
    for (const Span& span : stretch.size() > 1 ? summarise(stretch) : stretch)
      coarse.extend(coarse.end_ + span.cycles, span.value);
    stretch.clear();
    stretch_cycles = 0;
  };
  for (std::size_t i = 0; i < spans_.size(); ++i) {
    const bool stays = spans_[i].cycles >= resolution || i + kept >= spans_.size();
    if (stays) flush();
    stretch.push_back(spans_[i]);
    stretch_cycles += spans_[i].cycles;
    if (stays || stretch_cycles >= resolution) flush();
  }
  flush();
  *this = std::move(coarse);
}

std::string Track::encoded() const {
  std::string bytes;
  for (const Span& span : spans_) {
    for (std::uint64_t number : {span.cycles.value(), std::uint64_t{span.value}}) {
      for (; number >= 128; number >>= 7U) bytes += static_cast<char>(number | 128U);
      bytes += static_cast<char>(number);
    }
  }
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return {Base64(bytes.data()), Base64(bytes.data() + bytes.size())};
}

}  // namespace attnsim::viz
