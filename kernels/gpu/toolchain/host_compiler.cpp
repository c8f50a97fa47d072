#include "kernels/gpu/toolchain/host_compiler.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/files/files.h"
#include "base/files/output_file.h"
#include "base/process/interrupts.h"
#include "base/text/text.h"
#include "kernels/tensix/toolchain/compiler.h"
#include "models/common/spec/embedded.h"

namespace attnsim {

std::span<const EmbeddedFile> embedded_gpu_api();

namespace {

namespace fs = std::filesystem;

/// A kernel that calls exit would end attnsim without a word, whereas an abort becomes a finding.
constexpr std::string_view kPublicHeader = R"(#pragma once
#include "kernels/gpu/sdk/host.h"
extern "C" [[gnu::weak]] void __wrap_exit(int) { __builtin_abort(); }
)";

Product compile_for_host(const fs::path& compiler, const fs::path& source, const fs::path& scratch) {
  const fs::path kit = scratch / "kit";
  write_file(kit / "attnsim/gpu.h", kPublicHeader);
  for (const EmbeddedFile& file : embedded_gpu_api()) write_file(kit / file.name, file.bytes);
  std::vector<std::string> words = {compiler, "-std=c++20", "-O1", "-fPIC", "-shared", "-Wl,--wrap=exit"};
  // Integers wrap as on the card, and a call that is never awaited would silently do nothing.
  words.insert(words.end(), {"-fwrapv", "-ffp-contract=off", "-Werror=unused-result", "-Werror=return-type"});
  words.insert(words.end(), {"-fdiagnostics-color=never", "-I" + kit.string(), "-x", "c++", source});
  const CommandOutcome outcome = run_command(compiler_command(words, scratch));
  if (outcome.succeeded) return product_in(scratch, kit);
  throw InputError(fmt::format("{} does not compile:\n{}", source.filename().string(),
                               outcome.timed_out ? "the compiler ran out of time" : trimmed(outcome.output)));
}

}  // namespace

LoadedKernel load_own_kernel(const std::string& path) {
  read_file(path);  // Its errors are clearer than the compiler's.
  const fs::path source = fs::absolute(path);
  const fs::path compiler = find_compiler("ATTNSIM_HOST_COMPILER", "g++", "g++");
  Digest key;
  key.add(source.string(), compiler.string(), fs::file_size(compiler), kPublicHeader);

  const BuildCache cache({embedded_gpu_api().begin(), embedded_gpu_api().end()});
  const ScratchFolder scratch;
  std::optional<Product> product = cache.find(key.hex());
  if (!product) {
    const InterruptGuard guard;
    const auto began = fs::file_time_type::clock::now();
    product = compile_for_host(compiler, source, scratch.path());
    cache.store(key.hex(), *product, began);
  }
  const fs::path library = scratch.path() / "kernel.so";
  write_file(library, product->elf);
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw InputError(fmt::format("cannot load {}: {}", path, dlerror()));
  void* function = dlsym(handle, "plan");
  if (function == nullptr) throw InputError(fmt::format("{} must define `void plan(attnsim::gpu::Host& host)`", path));
  return {reinterpret_cast<decltype(LoadedKernel::plan)>(function), std::move(product->inputs)};
}

}  // namespace attnsim
