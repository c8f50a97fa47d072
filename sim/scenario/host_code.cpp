#include "sim/scenario/host_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text/shell_words.h"
#include "sim/scenario/kernels.h"

namespace attnsim {

void check_host_code_is_named(const Scenario& from_table, const std::vector<std::string>& named_files) {
  const auto kernel = from_table.values().find("kernel");
  if (kernel == from_table.values().end() || !is_kernel_file(kernel->second)) return;
  const auto is_the_kernel = [&](const std::string& named) {
    std::error_code error;
    return named == kernel->second || std::filesystem::equivalent(named, kernel->second, error);
  };
  if (std::ranges::any_of(named_files, is_the_kernel)) return;
  throw InputError(
      fmt::format("the GPU kernel '{}' would run as host code, and only a table names it. If you trust it, add {}",
                  kernel->second, shell_words({"--allow-kernel", kernel->second})));
}

}  // namespace attnsim
