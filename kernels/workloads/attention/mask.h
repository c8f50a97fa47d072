// Which keys each query of a sequence may see.
#pragma once

#include "kernels/workloads/attention/workload.h"

namespace attnsim {

class Mask {
 public:
  /// Whether the key `mask` asks for one.
  static bool is_wanted(Settings& settings);
  /// Its file's [batch, 1, q_len, kv_len]; empty if it has no file of that form.
  static std::vector<std::size_t> shape_in(Settings& settings, Inputs& inputs);
  /// From the key `mask`; nothing if it is not given. Throws InputError.
  static std::optional<Mask> from(Settings& settings, Inputs& inputs, const Workload& work);

  /// `index` counts [batch][q_len][kv_len].
  bool keeps(std::uint64_t index) const;

 private:
  std::uint64_t stream_ = 0;
  std::shared_ptr<const Array> array_;  ///< Without one, three keys in four are kept at random.
};

}  // namespace attnsim
