// The chip's SystemC modules. They are kept behind this class so that little else has to compile SystemC.
#pragma once

#include <memory>

#include "models/gpu/memory/l2_cache.h"

namespace attnsim::gpu {

class Modules {
 public:
  Modules(L2Cache& l2, std::uint32_t sms);
  ~Modules();

  L2Port& port_of_sm(std::uint32_t sm);

 private:
  class Top;
  std::unique_ptr<Top> top_;
};

}  // namespace attnsim::gpu
