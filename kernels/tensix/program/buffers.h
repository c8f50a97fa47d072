// A user's buffers: what they start with, and what they must hold at the end.
#pragma once

#include "kernels/tensix/plan.h"
#include "kernels/tensix/program/entry.h"

namespace attnsim::user_program {

class Buffers {
 public:
  /// Appends the buffers of `root` to the program, which must have none yet.
  Buffers(const Entry& root, const TensixPlanContext& context, tensix::Program& program);

  std::optional<Check> check(tensix::Chip& chip) const;
  /// The first buffer with an `expect`, in the shape of its .npy if it has one.
  std::optional<Array> output(tensix::Chip& chip) const;

 private:
  struct Details {
    TileFormat format;
    bool row_major = false;
    std::shared_ptr<const Content> expected;
    std::optional<std::size_t> expected_buffer;
    std::vector<std::size_t> shape;
    std::optional<double> tolerance;
  };

  std::shared_ptr<const Content> from_npy(const std::string& path, std::size_t index, const TensixPlanContext& context);
  void read_expectation(const Entry& entry, std::size_t index, const TensixPlanContext& context);
  std::vector<float> decoded(std::size_t index, std::span<const std::uint8_t> page) const;
  Check check_one(tensix::Chip& chip, std::size_t index) const;
  double default_tolerance(DataFormat format) const;

  const tensix::Program& program_;
  std::vector<Details> details_;
};

}  // namespace attnsim::user_program
