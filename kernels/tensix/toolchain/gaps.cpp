#include "kernels/tensix/toolchain/gaps.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <regex>

#include "base/text/text.h"
#include "kernels/tensix/toolchain/offered.h"

namespace attnsim {
namespace {

/// Longer lines of the compiler's output are skipped, since std::regex recurses once for each character.
constexpr std::size_t kLongestLine = 1000;
constexpr std::size_t kTypoEdits = 2;

/// Whether the name is known to be tt-metal's, however much it looks like a typo of one that we offer.
bool is_known_name(const std::string& name) {
  static const std::regex known(
      R"(TTI?_[A-Z]\w*|_?llk_\w+|sfp[iu]|v(Float|U?Int|Const\w+|_if|_else|_elseif|_endif)|dst_reg|p_(sfpu|stall|setrwc))"
      R"(|ADDR_MOD_\d|addr_mod_t|InstrModLoadStore|A2D|UnpackToDestEn|EltwiseBinaryReuseDestType|tensix_sync)"
      R"(|Sharded(AddrGen|Info)|get_shard_map|NOC_XY_PCIE_ENCODING|TSLICE|TileSlice|SliceRange)"
      R"(|DataflowBuffer|get_vararg|dfb|get_arg|AlignedPageSize|PageView|CircularBufferView)"
      R"(|NocOptions|NocOptVals|TxnIdMode|VcSelection|ResponseMode|BarrierMode)"
      R"(|([cgs]?elu|prelu|a?(sin|cos|tan)h?|exp2|expm1|log1p|erfc?|i[01]|sign|min|rand|(div|rsub)_(un|bin)ary))"
      R"(_tile(_init)?)");
  return std::regex_match(name, known);
}

bool is_shaped_like_a_call_of_the_api(const std::string& name) {
  static const std::regex shape(R"((ncrisc_|get_)?(noc|cb)_\w+|\w+_(tiles?|init|uninit|bcast)(_\w+)?)");
  return std::regex_match(name, shape);
}

bool is_near_any(std::string_view typed, const std::vector<std::string>& names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return edit_distance(typed, name) <= kTypoEdits; });
}

/// Whether the name is close to one that we offer, or to the compiler's suggestion, which may be one of the kernel's
/// own.
bool is_typo(const std::string& name, const std::string& message) {
  static const std::regex guess(R"(did you mean '(\w+)')");
  std::smatch match;
  if (std::regex_search(message, match, guess) && is_near_any(name, {match[1]})) return true;
  return std::ranges::any_of(offered_names(), [&](const NameGroup& group) { return is_near_any(name, group.names); });
}

bool is_offered(const std::string& name) {
  return std::ranges::any_of(offered_names(),
                             [&](const NameGroup& group) { return std::ranges::count(group.names, name) != 0; });
}

std::optional<std::string> missing_header(const std::string& message) {
  static const std::regex missing(R"((\w[\w/-]*\.h(pp)?): No such file or directory)");
  static const std::regex upstream(
      R"((compute_kernel_api|api|internal|debug|hostdevcommon|tt-metalium|accessor|experimental|noc|tools/profiler)/.*)"
      R"(|(.*/)?(llk_|ckernel_|sfpi|sharding_addrgen|noc_parameters|noc_nonblocking_api).*)");
  std::smatch match;
  if (!std::regex_match(message, match, missing)) return std::nullopt;
  const std::string path = match[1];
  if (!std::regex_match(path, upstream)) return std::nullopt;
  const bool is_known = is_known_name(std::filesystem::path(path).stem().string() + "_tile");
  return is_known || !is_near_any(path, offered_include_paths()) ? std::optional(path) : std::nullopt;
}

std::optional<std::string> missing_name(const std::string& message, const std::string& source_line) {
  static const std::regex undeclared(
      R"('(?:\w+::)*(\w+)' (?:was not declared|has not been declared|does not name|is not a member of|in namespace )"
      R"(|is not a namespace-name|undeclared))"
      R"(|(?:no arguments to|implicit declaration of function|unknown type name) '(\w+)')");
  std::smatch match;
  if (!std::regex_search(message, match, undeclared)) return std::nullopt;
  const std::string name = match[1].matched ? match[1] : match[2];
  if (is_offered(name)) return std::nullopt;
  if (is_known_name(name)) return name;
  // An undeclared `cb_out` or `num_tiles` is the kernel's own variable.
  const bool is_called =
      source_line.find(name + '(') != std::string::npos || source_line.find(name + '<') != std::string::npos;
  return is_called && is_shaped_like_a_call_of_the_api(name) && !is_typo(name, message) ? std::optional(name)
                                                                                        : std::nullopt;
}

/// Returns "Class::method" if the error is about a method that tt-metal's object has and ours lacks.
std::optional<std::string> missing_method(const std::string& message) {
  static const std::regex absent(
      R"('(?:const )?(?:class|struct) (?:experimental::(\w+)|(TensorAccessor(?:Args)?)<)[^']*' has no member named )"
      R"('(\w+)'(?:; did you mean '(\w+)')?.*)");
  static const std::regex shape(
      R"((async|set_async|get|is|inline|scoped|shard|write_zeros)_\w+|\w+_(multi|uni)cast|pages|dspec|value)");
  std::smatch match;
  if (!std::regex_match(message, match, absent) || !std::regex_match(match.str(3), shape)) return std::nullopt;
  const std::string object = match.str(1) + match.str(2);
  if (!is_offered(object) || (match[4].matched && is_near_any(match.str(3), {match[4]}))) return std::nullopt;
  return object + "::" + match.str(3);
}

}  // namespace

std::vector<Gap> gaps_in(std::string_view compiler_output) {
  static const std::regex located(R"((.+?:\d+):\d+: +(?:(?:fatal )?error: (.*)|required from here))");
  constexpr std::string_view kRefusal = "static assertion failed: not modelled: ";
  std::vector<std::string> lines = split(compiler_output, "\n");
  lines.emplace_back();

  std::vector<Gap> gaps;
  std::string instantiated_at;
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    std::smatch match;
    if (lines[i].size() > kLongestLine || !std::regex_match(lines[i], match, located)) continue;
    const std::string site = std::filesystem::path(match.str(1)).lexically_normal();
    const std::string message = match[2];
    if (message.empty()) {
      instantiated_at = site;
    } else if (message.starts_with(kRefusal)) {
      gaps.push_back({message.substr(kRefusal.size()), instantiated_at.empty() ? site : instantiated_at});
    } else if (const auto header = missing_header(message)) {
      gaps.push_back({*header, site, true});
    } else if (const auto method = missing_method(message)) {
      gaps.push_back({*method, site});
    } else if (const auto name = missing_name(message, lines[i + 1])) {
      gaps.push_back({*name, site});
    }
  }
  return gaps;
}

}  // namespace attnsim
