// Which of tt-metal's spellings a kernel is compiled in.
#pragma once

#include "kernels/tensix/toolchain/compiler.h"

namespace attnsim {

/// The names that tt-metal took up in 2026, such as `copy_init` and `Noc`, are ones that earlier kernels give to their
/// own helpers. So they are declared only for a kernel that does not compile without them.
Compilation compile_in_its_spelling(const Compiler& compiler, BuildRequest request, const std::filesystem::path& kit);

}  // namespace attnsim
