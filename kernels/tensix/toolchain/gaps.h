// Tells the compile errors that are attnsim's fault from those that are the kernel's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace attnsim {

/// A part of tt-metal that a kernel uses and the device headers do not offer.
struct Gap {
  std::string name;
  std::string site;  ///< "file:line"
  bool is_header = false;
};

/// Finds the gaps in GCC's error messages, which must be in the C locale.
std::vector<Gap> gaps_in(std::string_view compiler_output);

}  // namespace attnsim
