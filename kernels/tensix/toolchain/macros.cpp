#include "kernels/tensix/toolchain/macros.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "models/tensix/program/abi.h"

namespace attnsim {
namespace {

void require_identifier(std::string_view name, std::string_view what) {
  const auto is_word_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (!name.empty() && std::ranges::all_of(name, is_word_letter)) return;
  throw InputError(fmt::format("the name of {} may hold only letters, digits and '_', unlike '{}'", what, name));
}

std::vector<std::string> processor_macros(tensix::Unit unit) {
  switch (unit) {
    case tensix::Unit::kBrisc: return {"COMPILE_FOR_BRISC=1"};
    case tensix::Unit::kNcrisc: return {"COMPILE_FOR_NCRISC=1"};
    case tensix::Unit::kTrisc0: return {"COMPILE_FOR_TRISC=0", "TRISC_UNPACK=1"};
    case tensix::Unit::kTrisc1: return {"COMPILE_FOR_TRISC=1", "TRISC_MATH=1"};
    default: return {"COMPILE_FOR_TRISC=2", "TRISC_PACK=1"};
  }
}

std::string buffer_tiles(const std::map<std::uint32_t, TileFormat>& formats) {
  std::vector<std::string> entries(ATTNSIM_MAX_CBS, "{}");
  for (const auto& [cb, format] : formats) {
    entries.at(cb) = fmt::format("{{{},{},{}}}", format.bytes(), static_cast<int>(format.data), format.rows);
  }
  return fmt::format("{}", fmt::join(entries, ","));
}

std::string named_arguments(const std::map<std::string, std::uint32_t>& arguments) {
  std::string entries;
  for (const auto& [name, value] : arguments) {
    require_identifier(name, "a compile-time argument");
    entries += fmt::format("{{\"{}\",{}}},", name, value);
  }
  return entries;
}

}  // namespace

std::vector<std::string> macros_of(const BuildRequest& request) {
  std::vector<std::string> macros = processor_macros(request.unit);
  const auto define = [&](std::string_view name, const auto& value) {
    macros.push_back(fmt::format("{}={}", name, value));
  };
  define(request.architecture == "wormhole" ? "ARCH_WORMHOLE" : "ARCH_BLACKHOLE", 1);
  define("KERNEL_BUILD", 1);
  define("NOC_INDEX", request.noc);
  define("NUM_DRAM_BANKS", request.dram_banks);
  define("NUM_L1_BANKS", request.l1_banks);
  define("NOC_MAX_BURST_SIZE", request.packet_bytes);
  define("DRAM_ALIGNMENT", request.dram_alignment);
  define("KERNEL_COMPILE_TIME_ARGS", fmt::to_string(fmt::join(request.compile_args, ",")));
  define("KERNEL_COMPILE_TIME_ARG_MAP", named_arguments(request.named_args));
  define("ATTNSIM_BUFFER_TILES", buffer_tiles(request.formats));
  define("ATTNSIM_FP32_DST", request.compute.fp32_dst ? 1 : 0);
  define("ATTNSIM_MATH_APPROX", request.math_approx ? 1 : 0);
  // tt-metal numbers a fidelity by its passes, except that LoFi is 0.
  define("ATTNSIM_FIDELITY",
         request.compute.fidelity == Fidelity::kLoFi ? 0 : static_cast<int>(request.compute.fidelity));
  for (const auto& [name, value] : request.defines) {
    require_identifier(std::string_view(name).substr(0, name.find('(')), "a define");
    define(name, value);
    std::ranges::replace(macros.back(), '\n', ' ');
  }
  return macros;
}

}  // namespace attnsim
