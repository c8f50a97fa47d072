#include "kernels/tensix/toolchain/builtin.h"

#include <fmt/core.h>

#include <stdexcept>

#include "kernels/tensix/toolchain/embedded.h"

namespace attnsim {

std::vector<Binary> builtin_kernel(std::string_view name) {
  std::map<std::string, std::string> sources;
  for (const EmbeddedFile& file : embedded_builtin_sources()) sources.emplace(file.name, file.bytes);

  std::vector<Binary> binaries;
  while (const auto elf = find_embedded(embedded_builtin_binaries(), fmt::format("{}.{}", name, binaries.size()))) {
    binaries.push_back({std::string(*elf), sources});
  }
  if (binaries.empty()) throw std::logic_error(fmt::format("no device code named {} was built in", name));
  return binaries;
}

}  // namespace attnsim
