// Files built into the program by attnsim_embed (cmake/embed.cmake), so that it runs from anywhere.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace attnsim {

struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

inline std::optional<std::string_view> find_embedded(std::span<const EmbeddedFile> files, std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return file.bytes;
  }
  return std::nullopt;
}

}  // namespace attnsim
