#pragma once

#include <nlohmann/json.hpp>

#include "sim/result/result.h"

namespace attnsim {

template <typename Range, typename Convert>
Json array_of(const Range& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

}  // namespace attnsim
