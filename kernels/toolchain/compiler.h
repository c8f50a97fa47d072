// One run of the RISC-V cross compiler.
#pragma once

#include "kernels/toolchain/cache.h"
#include "kernels/toolchain/gaps.h"
#include "kernels/toolchain/toolchain.h"

namespace attnsim {

struct Compilation {
  Product product;
  std::string errors;  ///< As the compiler wrote them.
  std::vector<Gap> gaps;

  bool succeeded() const { return !product.elf.empty(); }
};

class Compiler {
 public:
  /// Finds $ATTNSIM_DEVICE_COMPILER, or else riscv64-unknown-elf-gcc, without starting it. Throws InputError.
  Compiler();

  /// Changes when the compiler or its library headers are replaced.
  const std::string& identity() const { return identity_; }

  /// The request's paths must be absolute. Safe to call from several threads.
  Compilation compile(const BuildRequest& request, const std::filesystem::path& kit) const;

 private:
  std::filesystem::path program_;
  std::string identity_;
};

}  // namespace attnsim
