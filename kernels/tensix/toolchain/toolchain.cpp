#include "kernels/tensix/toolchain/toolchain.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/digest.h"
#include "base/error.h"
#include "base/process/interrupts.h"
#include "base/process/parallel.h"
#include "kernels/plan/build_cache.h"
#include "kernels/tensix/toolchain/compiler.h"
#include "kernels/tensix/toolchain/embedded.h"
#include "kernels/tensix/toolchain/macros.h"

namespace attnsim {
namespace {

constexpr unsigned kMostCompilers = 16;
constexpr std::array kHeadersWithLaterNames = {"attnsim/compute/renamed.h", "attnsim/print.h",
                                               "include/api/dataflow/",     "include/api/core_local_mem.h",
                                               "attnsim/buffer_object.h",   "attnsim/dataflow/objects.h",
                                               "attnsim/local_memory.h"};

struct Job {
  const BuildRequest* request;
  std::string key;
  Compilation result;
};

BuildRequest with_absolute_paths(BuildRequest request) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(request.source, error)) {
    throw InputError(fmt::format("cannot read the kernel source {}: {}", request.source.string(),
                                 error ? error.message() : "it is not a file"));
  }
  request.source = std::filesystem::absolute(request.source);
  for (auto& folder : request.include_dirs) folder = std::filesystem::absolute(folder.empty() ? "." : folder);
  return request;
}

std::string cache_key(const BuildRequest& request, const Compiler& compiler) {
  Digest digest;
  for (const std::string& macro : macros_of(request)) digest.add(macro);
  for (const auto& [folder, name] : request.folder_names) digest.add(folder, name);
  return digest.add(build_key(request), compiler.identity()).hex();
}

std::vector<EmbeddedFile> kit_files() {
  std::vector<EmbeddedFile> files(embedded_device_api().begin(), embedded_device_api().end());
  files.insert(files.end(), embedded_device_kit().begin(), embedded_device_kit().end());
  // A user's copy of a built-in kernel includes the headers that the built-in ones share.
  files.insert(files.end(), embedded_builtin_sources().begin(), embedded_builtin_sources().end());
  return files;
}

void compile_all(const Compiler& compiler, const BuildCache& cache, std::vector<Job>& jobs) {
  const std::filesystem::path kit = cache.unpack_kit();
  const auto compile = [&](std::size_t index) {
    Job& job = jobs[index];
    const auto began = std::filesystem::file_time_type::clock::now();
    job.result = compiler.compile(*job.request, kit);
    if (job.result.succeeded()) cache.store(job.key, job.result.product, began, job.request->include_dirs);
  };
  for_each_in_parallel(jobs.size(), compile, kMostCompilers);
}

/// A line for each of the request's include folders that does not exist. The compiler skips those without a word, and
/// then misses a header.
std::string missing_folders(const BuildRequest& request) {
  std::string lines;
  for (const std::filesystem::path& folder : request.include_dirs) {
    std::error_code error;
    if (!std::filesystem::is_directory(folder, error))
      lines += fmt::format("include_dirs names {}, which is no folder\n", folder.string());
  }
  return lines;
}

/// Suggests the other tt-metal if the errors may come from the choice of it.
std::string release_hint(const Job& job) {
  if (job.request->defines.contains(kEarlierTtMetal))
    return "\nprogram.tt_metal hides the names that came after 2026-01; leave it out to have them";
  const auto is_named = [&](const char* header) { return job.result.errors.find(header) != std::string::npos; };
  if (std::ranges::none_of(kHeadersWithLaterNames, is_named)) return "";
  return "\nif the kernel is for a tt-metal of 2026-01 or before, and clashes with a later name, set program.tt_metal "
         "to that month or rename yours";
}

void throw_any_failure(const std::vector<Job>& jobs) {
  std::set<std::string> seen;
  std::string lines;
  for (const Job& job : jobs) {
    for (const Gap& gap : job.result.gaps) {
      if (seen.insert(gap.name).second) lines += fmt::format("  {}: {}\n", gap.site, gap.name);
    }
  }
  if (!lines.empty()) {
    throw NotModelled(
        fmt::format("the kernels use parts of tt-metal that attnsim does not model:\n{}"
                    "`attnsim list api` shows what it offers",
                    lines));
  }
  for (const Job& job : jobs) {
    if (job.result.succeeded()) continue;
    throw InputError(fmt::format("cannot compile {}:\n{}{}{}", job.request->source.filename().string(),
                                 missing_folders(*job.request), job.result.errors, release_hint(job)));
  }
}

/// The name in the binary's debug information of a file that the compiler has opened as `path`.
std::string name_in_binary(const BuildRequest& request, const std::string& path) {
  std::string renamed = path;
  for (const auto& [folder, name] : request.folder_names) {
    if (path.starts_with(folder)) renamed = name + path.substr(folder.size());
  }
  return std::filesystem::path(renamed).lexically_normal();
}

}  // namespace

std::string build_key(const BuildRequest& request) {
  Digest digest;
  digest.add(request.source.string(), static_cast<int>(request.unit), request.noc, request.architecture,
             request.dram_banks, request.l1_banks, request.packet_bytes, request.dram_alignment,
             static_cast<int>(request.compute.fidelity), request.compute.fp32_dst, request.compute.dst_full_sync,
             request.math_approx);
  for (const std::uint32_t word : request.compile_args) digest.add("argument", word);
  for (const auto& [name, word] : request.named_args) digest.add("named", name, word);
  for (const auto& [name, text] : request.defines) digest.add("define", name, text);
  for (const auto& folder : request.include_dirs) digest.add("include", folder.string());
  for (const auto& [cb, format] : request.formats) digest.add("format", cb, static_cast<int>(format.data), format.rows);
  return digest.hex();
}

std::vector<Binary> build_kernels(const std::vector<BuildRequest>& requests) {
  if (requests.empty()) return {};
  std::vector<BuildRequest> located(requests.size());
  std::ranges::transform(requests, located.begin(), with_absolute_paths);
  const Compiler compiler;
  const BuildCache cache(kit_files());

  std::vector<std::string> keys;
  std::map<std::string, Product> products;
  std::vector<Job> jobs;
  for (const BuildRequest& request : located) {
    const std::string& key = keys.emplace_back(cache_key(request, compiler));
    const auto [entry, is_new] = products.try_emplace(key);
    if (!is_new) continue;
    if (auto product = cache.find(key)) {
      entry->second = std::move(*product);
    } else {
      jobs.push_back({&request, key});
    }
  }
  if (!jobs.empty()) {
    const InterruptGuard guard;
    compile_all(compiler, cache, jobs);
  }
  throw_any_failure(jobs);
  for (Job& job : jobs) products[job.key] = std::move(job.result.product);

  std::vector<Binary> binaries;
  for (const std::string& key : keys) {
    const BuildRequest& request = requests[binaries.size()];
    Binary& binary = binaries.emplace_back(Binary{products[key].elf});
    for (const auto& [path, text] : products[key].inputs) {
      binary.sources[name_in_binary(request, path)] = text;
      binary.paths.push_back(path);
    }
  }
  return binaries;
}

}  // namespace attnsim
