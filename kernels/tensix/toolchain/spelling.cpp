#include "kernels/tensix/toolchain/spelling.h"

#include <algorithm>

#include "base/text/text.h"

namespace attnsim {
namespace {

std::ptrdiff_t error_count(const Compilation& compilation) {
  return std::ranges::count_if(split(compilation.errors, "\n"),
                               [](const std::string& line) { return line.find("error: ") != std::string::npos; });
}

/// DPRINT_MATH and its like once took a statement. A format and its values pass for one, and would print nothing.
bool gives_a_thread_a_format(std::string_view source) {
  constexpr std::string_view kMacro = "DPRINT_";
  for (std::size_t at = source.find(kMacro); at != std::string_view::npos; at = source.find(kMacro, at + 1)) {
    const std::size_t open = source.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ01_ ", at);
    if (open == std::string_view::npos || source[open] != '(') continue;
    const std::size_t first = source.find_first_not_of(" \t\r\n", open + 1);
    if (first != std::string_view::npos && source[first] == '"') return true;
  }
  return false;
}

}  // namespace

Compilation compile_in_its_spelling(const Compiler& compiler, BuildRequest request, const std::filesystem::path& kit) {
  Compilation best = compiler.compile(request, kit);
  if (error_count(best) > 0) {
    request.defines["ATTNSIM_LATER_NAMES"] = "1";
    Compilation later = compiler.compile(request, kit);
    if (error_count(later) <= error_count(best)) best = std::move(later);
  }
  if (std::ranges::any_of(best.product.inputs, [](const auto& file) { return gives_a_thread_a_format(file.second); })) {
    request.defines["ATTNSIM_THREADS_PRINT_FORMATS"] = "1";
    Compilation printing = compiler.compile(request, kit);
    if (printing.succeeded()) best = std::move(printing);
  }
  return best;
}

}  // namespace attnsim
