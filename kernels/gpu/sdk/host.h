// What a kernel of your own gets to set its run up with. Include this as <attnsim/gpu.h>, and define `plan`.
#pragma once

#include "kernels/gpu/sdk/attention.h"
#include "models/gpu/tile/api/launch.h"

namespace attnsim::gpu {

/// The fields of Attention that a kernel honours. A problem that needs any other is refused, with exit status 3.
struct Features {
  bool score_scale = false;
  bool soft_cap = false;
  bool sinks = false;
  bool chunk = false;
  bool v_is_k = false;
  bool fp8 = false;  ///< `element` may be e4m3.
};

class Host {
 public:
  virtual ~Host() = default;

  virtual std::uint32_t sms() const = 0;
  /// The scenario's key `param.NAME`.
  virtual std::int64_t parameter(const std::string& name, std::int64_t otherwise) = 0;
  /// Ends with exit status 2 and this reason.
  [[noreturn]] virtual void refuse(const std::string& reason) = 0;

  /// The scenario's attention problem. Its output is checked against the reference.
  virtual const Attention& attention(const Features& honoured = {}) = 0;

  /// Reads as NaN until it is written.
  virtual Global buffer(const std::string& name, std::uint64_t bytes) = 0;
  /// Seeded normal values, which take no memory.
  virtual Global random(const std::string& name, std::uint64_t values, Element element) = 0;
  virtual Global input(const std::string& name, std::vector<float> values, Element element) = 0;
  virtual Global table(const std::string& name, const std::vector<std::int32_t>& entries, std::uint32_t columns) = 0;
  /// What must be there at the end.
  virtual void expect(Global output, std::vector<float> values, Element element) = 0;

  /// Launches run in order.
  virtual void launch(Launch launch) = 0;
};

}  // namespace attnsim::gpu

extern "C" void plan(attnsim::gpu::Host& host);
