#include "kernels/workloads/attention/mask.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"
#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

bool is_random(const std::string& mask) { return lowercase(mask) == "random" || parse_flag(mask) == true; }

}  // namespace

bool Mask::is_wanted(Settings& settings) {
  const std::string mask = settings.text("mask");
  return !mask.empty() && lowercase(mask) != "none" && parse_flag(mask) != false;
}

std::vector<std::size_t> Mask::shape_in(Settings& settings, Inputs& inputs) {
  const std::string path = settings.text("mask");
  if (!is_wanted(settings) || is_random(path)) return {};
  const NpyView view(inputs.file(path), path);
  return view.shape().size() == 4 && view.size() != 0 ? view.shape() : std::vector<std::size_t>();
}

std::optional<Mask> Mask::from(Settings& settings, Inputs& inputs, const Workload& work) {
  const std::string path = settings.text("mask");
  if (!is_wanted(settings)) return std::nullopt;
  Mask mask;
  mask.stream_ = mix(~work.seed);
  if (is_random(path)) return mask;

  const NpyView view(inputs.file(path), path);
  const std::vector<std::size_t> wanted = {work.batch, 1, work.longest_q(), work.longest_kv()};
  if (view.shape() != wanted) {
    throw InputError(fmt::format("the mask must be [batch, 1, q_len, kv_len], here {}, but {} has shape {}",
                                 shape_text(wanted), path, shape_text(view.shape())));
  }
  mask.array_ = std::make_shared<Array>(view.to_array());
  if (std::ranges::any_of(mask.array_->values, [](float value) { return value != 0 && value != 1; }))
    throw InputError(
        fmt::format("{} must be a bool mask, 1 to keep a key and 0 to hide it; it is not added to the scores", path));
  return mask;
}

bool Mask::keeps(std::uint64_t index) const {
  return array_ ? array_->values[index] != 0 : (mix(stream_ + index / 32) >> (index % 32 * 2) & 3U) != 0;
}

}  // namespace attnsim
