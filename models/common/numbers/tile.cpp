#include "models/common/numbers/tile.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {
namespace {

struct FormatNames {
  DataFormat format;
  std::string_view name;
  std::string_view alias;
};

constexpr std::array kFormats = {
    FormatNames{DataFormat::kBf16, "bf16", "bfloat16"},    FormatNames{DataFormat::kFp32, "fp32", "float32"},
    FormatNames{DataFormat::kBfp8, "bfp8_b", "bfloat8_b"}, FormatNames{DataFormat::kBfp4, "bfp4_b", "bfloat4_b"},
    FormatNames{DataFormat::kInt32, "int32", "i32"},       FormatNames{DataFormat::kUint32, "uint32", "u32"},
    FormatNames{DataFormat::kUint16, "uint16", "u16"},     FormatNames{DataFormat::kUint8, "uint8", "u8"}};

}  // namespace

std::string_view name_of(DataFormat format) {
  for (const FormatNames& entry : kFormats) {
    if (entry.format == format) return entry.name;
  }
  return format == DataFormat::kFp8 ? "fp8" : "unknown";
}

DataFormat format_named(std::string_view name, std::string_view what) {
  const std::string lower = lowercase(trimmed(name));
  std::string known;
  for (const FormatNames& entry : kFormats) {
    if (lower == entry.name || lower == entry.alias) return entry.format;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", entry.name);
  }
  throw InputError(what, fmt::format("{} must be one of {}, not '{}'", what, known, name));
}

}  // namespace attnsim
