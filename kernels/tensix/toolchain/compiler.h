// One run of the RISC-V cross compiler.
#pragma once

#include "base/process/process.h"
#include "kernels/plan/build_cache.h"
#include "kernels/tensix/toolchain/gaps.h"
#include "kernels/tensix/toolchain/toolchain.h"

namespace attnsim {

struct Compilation {
  Product product;
  std::string errors;  ///< The compiler's own text.
  std::vector<Gap> gaps;

  bool succeeded() const { return !product.elf.empty(); }
};

/// The program that the environment's `variable` names, or else the usual one. Throws an InputError that names
/// `packages`.
std::filesystem::path find_compiler(const char* variable, const std::string& usual_name, std::string_view packages);
/// Wraps a compiler's command line so that it runs in `scratch`, with a clean environment and with limits on time and
/// memory. It adds the options that write kernel.elf and kernel.d.
Command compiler_command(std::vector<std::string> words, const std::filesystem::path& scratch);
/// Reads the binary and the list of its sources from kernel.elf and kernel.d in `scratch`. Files of the kit are left
/// out of the list.
Product product_in(const std::filesystem::path& scratch, const std::filesystem::path& kit);

class Compiler {
 public:
  /// Finds $ATTNSIM_DEVICE_COMPILER, or else riscv64-unknown-elf-gcc, without starting it. Throws InputError.
  Compiler();

  const std::filesystem::path& program() const { return program_; }
  /// A digest that changes when the compiler or its library headers are replaced.
  const std::string& identity() const { return identity_; }

  /// The request's paths must be absolute. Safe to call from several threads.
  Compilation compile(const BuildRequest& request, const std::filesystem::path& kit) const;

 private:
  std::filesystem::path program_;
  std::string identity_;
};

}  // namespace attnsim
