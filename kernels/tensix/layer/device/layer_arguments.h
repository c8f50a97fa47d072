// Device code: the arguments of the layer's small stages.
#pragma once

#include "attnsim/arguments.h"
#include "attnsim/layer/layer_layout.h"

namespace layer {

template <typename Record>
Record common_arguments() {
  return *reinterpret_cast<const Record*>(get_common_arg_addr(0));
}

template <typename Record = Run>
Record own_arguments() {
  return *reinterpret_cast<const Record*>(get_arg_addr(0));
}

}  // namespace layer
