// Helpers for building JSON and for printing it.
#pragma once

#include <nlohmann/json.hpp>

#include "base/text/text.h"
#include "sim/result/result.h"

namespace attnsim {

template <typename Range, typename Convert>
Json array_of(const Range& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

/// A value as a terminal shows it: a string without its quotes.
inline std::string plain(const Json& value) {
  return printable(value.is_string() ? value.get<std::string>() : value.dump());
}

}  // namespace attnsim
