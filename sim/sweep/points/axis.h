// One `--vary key=values`.
#pragma once

#include <string>
#include <vector>

namespace attnsim {

inline constexpr std::size_t kMostSweepPoints = 10'000'000;

/// The values are separated by commas outside brackets and quotes. Each is text or a range: `1..8`, `0..96+32` or
/// `16..1k*2`.
class Axis {
 public:
  /// Throws InputError.
  explicit Axis(const std::string& argument);

  const std::string& key() const { return key_; }
  std::size_t size() const { return size_; }
  std::string operator[](std::size_t index) const;
  /// The values that are not part of a range.
  std::vector<std::string> listed() const;

 private:
  /// One listed value, or a range, which is never spelled out.
  struct Stretch {
    std::string text;
    std::size_t start = 0;  ///< The index of its first value.
    double first = 0;
    double step = 0;  ///< 0 for a listed value.
    bool multiplies = false;
  };

  void add(const std::string& item);

  std::string key_;
  std::vector<Stretch> stretches_;
  std::size_t size_ = 0;
};

}  // namespace attnsim
