// Writes Perfetto's TrackEvent packets. Knows nothing of chips.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace attnsim::trace {

class PerfettoStream {
 public:
  using Track = std::uint64_t;

  /// A slice or an instant.
  struct Slice {
    std::string name;
    std::string source;     ///< Shown as an argument, unless empty.
    std::string_view unit;  ///< The name of the argument that shows `amount`, unless empty.
    std::int64_t amount = 0;
    std::optional<std::uint64_t> starts_flow;
    std::optional<std::uint64_t> ends_flow;
  };

  explicit PerfettoStream(std::ostream& out) : out_(out) {}

  Track add_process(std::string_view name);
  Track add_track(Track process, std::string_view name) { return add_child(process, name, false); }
  Track add_counter(Track process, std::string_view name) { return add_child(process, name, true); }

  /// Times are in nanoseconds.
  void begin(Track track, std::uint64_t time, const Slice& slice);
  void end(Track track, std::uint64_t time);
  void instant(Track track, std::uint64_t time, const Slice& slice);
  void count(Track counter, std::uint64_t time, std::int64_t value);

 private:
  class Packet;

  Track add_child(Track process, std::string_view name, bool is_counter);
  void write_slice(int type, Track track, std::uint64_t time, const Slice& slice);

  std::ostream& out_;
  std::string buffer_;
  Track last_track_ = 0;
  bool started_ = false;
  std::unordered_map<std::string, std::uint64_t> interned_names_;
};

}  // namespace attnsim::trace
