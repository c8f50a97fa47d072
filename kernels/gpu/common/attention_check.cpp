#include "kernels/gpu/common/attention_check.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "kernels/workloads/attention/check/comparison.h"

namespace attnsim {

Precision attention_precision(const Workload& work) {
  constexpr std::uint32_t kE4m3MantissaBits = 3;
  return {.weight_bits = work.kv_format == DataFormat::kFp8 ? kE4m3MantissaBits : kBf16MantissaBits};
}

Check check_attention(const Workload& work, const Array& result, const Mask* mask) {
  const auto check_as = [&](const Precision& precision, const ExtraRounding& extra) {
    return compare_attention(work, result, reference_attention(work, precision, mask, extra));
  };
  const Precision usual_precision = attention_precision(work);
  Check strict = check_as(usual_precision, {});
  if (strict.passed) return strict;
  Precision lower = usual_precision;
  lower.score_bits = kBf16MantissaBits;
  lower.rounds_operands = true;
  Check lenient = check_as(lower, {});
  if (!lenient.passed) return strict;

  // A reference that rounds as the kernel does is nearer to it, and within the strict tolerance. Single rows are not
  // judged against it, since a near-tie may fall the other way.
  constexpr double kClearlyNearer = 0.8;
  constexpr float kLog2e = std::numbers::log2e_v<float>;
  const std::array<ExtraRounding, 8> usual = {{{.of_products = true},
                                               {.query_factor = 1},
                                               {.query_factor = kLog2e},
                                               {.score_factor = 1},
                                               {.score_factor = kLog2e},
                                               {.of_products = true, .score_factor = 1},
                                               {.query_factor = 1, .score_factor = 1},
                                               {.query_factor = kLog2e, .score_factor = kLog2e}}};
  const bool is_explained = std::ranges::any_of(usual, [&](const ExtraRounding& extra) {
    const Check check = check_as(usual_precision, extra);
    return check.rel_error <= check.tolerance && check.rel_error < kClearlyNearer * strict.rel_error;
  });
  return is_explained ? lenient : strict;
}

}  // namespace attnsim
