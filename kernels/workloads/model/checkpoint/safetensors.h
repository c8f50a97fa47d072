// A .safetensors file: the length of a header, that header in JSON, and then the tensors' bytes in C order.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kernels/plan/inputs.h"

namespace attnsim {

struct TensorEntry {
  std::string file;
  std::string type;  ///< Such as BF16.
  std::vector<std::size_t> shape;
  std::uint64_t offset = 0;  ///< In the file.
  std::uint64_t bytes = 0;
};

/// The file's tensors by name. Only its header is read. Throws InputError.
std::map<std::string, TensorEntry> read_safetensors_header(const std::string& path, Inputs& inputs);

/// Reads the element at an index from a tensor's bytes.
struct ElementType {
  std::size_t bytes = 0;
  float (*read)(const char* data, std::size_t index) = nullptr;

  /// Throws NotModelled for one that is no float. `tensor` is for the message.
  static ElementType named(const std::string& type, const std::string& tensor);
};

}  // namespace attnsim
