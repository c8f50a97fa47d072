// The device code of the built-in kernels, compiled along with the program.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace attnsim {

struct Binary {
  std::string elf;
  /// The kernel's own files, by the normalised paths in its debug information.
  std::map<std::string, std::string> sources;
  /// Where the compiler found the sources; empty unless the binary was built from this disk.
  std::vector<std::string> paths;
};

/// "resident_decode/reader" gives one binary; "resident_decode/compute" gives those of unpack, math and pack.
std::vector<Binary> builtin_kernel(std::string_view name);

}  // namespace attnsim
