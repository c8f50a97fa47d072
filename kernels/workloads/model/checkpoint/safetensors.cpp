#include "kernels/workloads/model/checkpoint/safetensors.h"

#include <fmt/core.h>

#include <Eigen/Core>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text/text.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/minifloat.h"

namespace attnsim {
namespace {

constexpr std::uint64_t kMostHeaderBytes = 100'000'000;  ///< The format's own limit.

template <typename Stored>
Stored element_at(const char* data, std::size_t index) {
  Stored value;
  std::memcpy(&value, data + index * sizeof(Stored), sizeof(Stored));
  return value;
}

float read_bf16(const char* data, std::size_t index) { return from_bf16(element_at<std::uint16_t>(data, index)); }
float read_e4m3(const char* data, std::size_t index) { return from_e4m3(element_at<std::uint8_t>(data, index)); }
float read_half(const char* data, std::size_t index) {
  return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(element_at<std::uint16_t>(data, index)));
}
/// A power of two, with an exponent biased as a float's is.
float read_e8m0(const char* data, std::size_t index) {
  return std::bit_cast<float>(std::uint32_t{element_at<std::uint8_t>(data, index)} << 23);
}

}  // namespace

std::map<std::string, TensorEntry> read_safetensors_header(const std::string& path, Inputs& inputs) try {
  constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);
  const Inputs::Part start = inputs.part(path, 0, kLengthBytes);
  if (*start == "version ") throw InputError(path + " is a Git LFS pointer and not the weights; run `git lfs pull`");
  const auto length = element_at<std::uint64_t>(start->data(), 0);
  if (length == 0 || length > kMostHeaderBytes) throw InputError(path + " is not a safetensors file");
  const auto limit_depth = [&](int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*value*/) {
    if (depth > 8) throw InputError(path + " is not a safetensors file: its header is nested too deep");
    return true;
  };
  const auto header = nlohmann::json::parse(*inputs.part(path, kLengthBytes, length), limit_depth);
  std::map<std::string, TensorEntry> tensors;
  for (const auto& [name, entry] : header.get_ref<const nlohmann::json::object_t&>()) {
    if (name == "__metadata__") continue;
    const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::uint64_t, std::uint64_t>>();
    if (end < begin || end > INT64_MAX)
      throw InputError(fmt::format("{} has bad data_offsets for '{}'", path, printable(name)));
    tensors[name] = {path, entry.at("dtype").get<std::string>(), entry.at("shape").get<std::vector<std::size_t>>(),
                     kLengthBytes + length + begin, end - begin};
  }
  return tensors;
} catch (const nlohmann::json::exception& error) {
  const std::string_view what = error.what();
  throw InputError(fmt::format("{} is not a safetensors file: in its header, {}", path,
                               printable(what.substr(what.find("] ") + 2))));
}

ElementType ElementType::named(const std::string& type, const std::string& tensor) {
  if (type == "BF16") return {2, read_bf16};
  if (type == "F16") return {2, read_half};
  if (type == "F32") return {4, element_at<float>};
  if (type == "F8_E4M3") return {1, read_e4m3};
  if (type == "F8_E8M0") return {1, read_e8m0};
  throw NotModelled(fmt::format("a checkpoint's tensors of type {}, such as '{}'", printable(type), tensor));
}

}  // namespace attnsim
