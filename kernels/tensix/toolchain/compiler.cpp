#include "kernels/tensix/toolchain/compiler.h"

#include <cstdlib>

#include "base/digest.h"
#include "base/error.h"
#include "base/files/files.h"
#include "base/files/output_file.h"
#include "base/process/process.h"
#include "base/text/text.h"
#include "kernels/tensix/toolchain/embedded.h"
#include "kernels/tensix/toolchain/macros.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kDefaultSeconds = 120;
constexpr std::size_t kMostStandIns = 64;

std::string variable_or(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

std::chrono::seconds time_limit() {
  constexpr const char* kName = "ATTNSIM_COMPILE_SECONDS";
  return std::chrono::seconds(integer_within(variable_or(kName, std::to_string(kDefaultSeconds)), 1, 86'400, kName));
}

/// A digest of the compiler and its library headers. Upgrading a package changes the times of its folders, so those
/// stand for the hundreds of headers inside.
std::string identity_of(const fs::path& program) {
  std::error_code ignored;
  const auto time_of = [&](const fs::path& path) {
    return fs::last_write_time(path, ignored).time_since_epoch().count();
  };
  Digest digest;
  digest.add(fs::canonical(program, ignored).string(), fs::file_size(program, ignored), time_of(program));
  for (const std::string& flag : split(find_embedded(embedded_device_kit(), "cxx.flags").value(), "\n")) {
    if (flag.starts_with("-isystem") || flag.starts_with("-idirafter"))
      digest.add(time_of(flag.substr(flag.find('/'))));
  }
  return digest.hex();
}

Command command_for(const fs::path& program, const BuildRequest& request, const fs::path& kit,
                    const fs::path& scratch) {
  const auto in_kit = [&](std::string_view flag, std::string_view name) {
    return std::string(flag) + (kit / name).string();
  };
  const bool is_c = request.source.extension() == ".c";
  std::vector<std::string> words = {program, in_kit("@", "code.flags"), in_kit("@", is_c ? "c.flags" : "cxx.flags")};
  for (const std::string& macro : macros_of(request)) words.push_back("-D" + macro);
  for (const char* folder : {"kernels/tensix/sdk/api", "kernels/tensix/sdk/api/resident", "include", ""})
    words.push_back(in_kit("-I", folder));
  for (const fs::path& folder : request.include_dirs) words.push_back("-I" + folder.string());
  // The compiler takes the last map that matches, and in sorted order that is the longest.
  for (const auto& [folder, name] : request.folder_names)
    words.push_back(fmt::format("-ffile-prefix-map={}={}", folder, name));
  // Mapping our own folders away makes the binary the same wherever the cache is.
  words.insert(words.end(),
               {"-Istand-ins", "-ffile-prefix-map=" + kit.string() + "=attnsim",
                "-ffile-prefix-map=" + scratch.string() + "=.", "-x", is_c ? "c" : "c++", request.source, "-x", "none",
                in_kit("", "runtime.o"), in_kit("-T", "kernel.ld"), in_kit("@", "link.flags")});
  return compiler_command(words, scratch);
}

/// The files after the colon of a makefile rule.
std::vector<std::string> prerequisites(std::string_view rule) {
  std::vector<std::string> files(1);
  for (std::size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const std::string_view pair = rule.substr(at, 2);
    if (pair == "\\ " || pair == "\\\t" || pair == "\\#" || pair == "$$") {
      files.back() += rule[++at];
    } else if (pair == "\\\n" || rule[at] == ' ' || rule[at] == '\n') {
      files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  std::erase(files, "");
  return files;
}

}  // namespace

fs::path find_compiler(const char* variable, const std::string& usual_name, std::string_view packages) {
  const fs::path name = variable_or(variable, usual_name);
  if (const std::optional<fs::path> program = find_program(name)) return *program;
  throw InputError(fmt::format("cannot find {}, which compiles your own kernels; install {}, or set {}", name.string(),
                               packages, variable));
}

Command compiler_command(std::vector<std::string> words, const fs::path& scratch) {
  words.insert(words.end(), {"-o", "kernel.elf", "-MMD", "-MT", "kernel", "-MF", "kernel.d"});
  // The shell only sets limits, on memory, output and processor time, which hold even if attnsim dies first.
  const std::string limits =
      fmt::format("ulimit -v 4194304; ulimit -f 1048576; ulimit -t {}", time_limit().count() + 1);
  words.insert(words.begin(), {"/bin/sh", "-c", fmt::format(R"({{ {}; }} 2>/dev/null; exec "$0" "$@")", limits)});
  return {words, {"PATH=" + search_path(), "TMPDIR=" + scratch.string(), "LC_ALL=C"}, scratch, time_limit()};
}

Product product_in(const fs::path& scratch, const fs::path& kit) {
  Product product = {read_file(scratch / "kernel.elf")};
  for (const std::string& file : prerequisites(read_file(scratch / "kernel.d"))) {
    if (!file.starts_with((kit / "").string())) product.inputs[file] = read_file(file);
  }
  return product;
}

Compiler::Compiler()
    : program_(find_compiler("ATTNSIM_DEVICE_COMPILER", "riscv64-unknown-elf-gcc",
                             "gcc-riscv64-unknown-elf and libstdc++-12-dev-riscv64-cross")),
      identity_(identity_of(program_)) {}

Compilation Compiler::compile(const BuildRequest& request, const fs::path& kit) const {
  const ScratchFolder scratch;
  const Command command = command_for(program_, request, kit, scratch.path());
  CommandOutcome outcome = run_command(command);
  if (outcome.succeeded) return {.product = product_in(scratch.path(), kit)};
  if (outcome.timed_out) {
    return {.errors = fmt::format("the compiler did not finish in {} s; ATTNSIM_COMPILE_SECONDS sets this limit",
                                  command.time_limit.count())};
  }
  if (outcome.output.empty()) return {.errors = fmt::format("{} failed without a message", program_.string())};

  // A missing header stops the compiler, so an empty one stands in while it looks for the other gaps.
  Compilation failure = {.errors = std::string(trimmed(outcome.output))};
  for (std::size_t round = 0; round < kMostStandIns; ++round) {
    const std::vector<Gap> gaps = gaps_in(outcome.output);
    failure.gaps.insert(failure.gaps.end(), gaps.begin(), gaps.end());
    if (gaps.empty() || !gaps.back().is_header) break;
    write_file(scratch.path() / "stand-ins" / gaps.back().name, "");
    outcome = run_command(command);
  }
  return failure;
}

}  // namespace attnsim
