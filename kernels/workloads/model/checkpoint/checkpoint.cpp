#include "kernels/workloads/model/checkpoint/checkpoint.h"

#include <fmt/core.h>

#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/files/npy.h"
#include "base/text/text.h"
#include "models/common/numbers/minifloat.h"

namespace attnsim {
namespace {

constexpr std::size_t kMxBlock = 32;
constexpr std::size_t kFp8Block = 128;

bool is_file_name(const std::string& path) {
  return has_extension(path, ".safetensors") || has_extension(path, ".json");
}

/// How many of the `extent` values along a side share each of its `scales`; 0 if they cannot.
std::size_t block_side(std::size_t extent, std::size_t scales) {
  if (scales == ceil_div(extent, kFp8Block)) return kFp8Block;
  return scales != 0 && extent % scales == 0 ? extent / scales : 0;
}

}  // namespace

std::string Checkpoint::file_beside(const std::string& path, const std::string& name, Inputs& inputs) {
  return is_file_name(path) ? inputs.path_beside(path, name) : inputs.path_within(path, name);
}

Checkpoint::Checkpoint(const std::string& path, Inputs& inputs) : path_(path), inputs_(inputs) {
  std::string file = path;
  if (!is_file_name(path)) {
    file = file_beside(path, "model.safetensors", inputs);
    if (!inputs.exists(file)) file = file_beside(path, "model.safetensors.index.json", inputs);
    if (!inputs.exists(file)) {
      throw InputError("weights", fmt::format("'{}' is neither a .safetensors file nor a folder with model.safetensors "
                                              "or model.safetensors.index.json",
                                              path));
    }
  }
  if (has_extension(file, ".json")) {
    read_index(file);
    return;
  }
  headers_[file] = read_safetensors_header(file, inputs);
  for (const auto& tensor : headers_[file]) file_of_tensor_[tensor.first] = file;
}

void Checkpoint::read_index(const std::string& index) {
  const auto shallow = [](int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*value*/) {
    return depth < 4;
  };
  const auto json = nlohmann::json::parse(inputs_.file(index), shallow, false);
  if (!json.contains("weight_map") || !json["weight_map"].is_object())
    throw InputError("weights", index + " is not an index of safetensors files: it has no weight_map");
  std::map<std::string, std::string> paths;
  for (const auto& [tensor, shard] : json["weight_map"].get_ref<const nlohmann::json::object_t&>()) {
    const std::string name = shard.is_string() ? shard.get<std::string>() : "";
    if (!has_extension(name, ".safetensors") || name.find('/') != std::string::npos) {
      throw InputError("weights",
                       fmt::format("{} must name a .safetensors file beside it for '{}'", index, printable(tensor)));
    }
    if (!paths.contains(name)) paths[name] = inputs_.path_beside(index, name);
    file_of_tensor_[tensor] = paths[name];
  }
}

std::string Checkpoint::prefix_of_layer(std::uint32_t index) const {
  for (const char* stem : {"model.", "language_model.model.", "model.language_model.", "model.language_model.model.",
                           "model.text_model.", "thinker.model.", "llm.model.", "language_model.", "backbone.", ""}) {
    std::string prefix = fmt::format("{}layers.{}.", stem, index);
    const auto next = file_of_tensor_.lower_bound(prefix);
    if (next != file_of_tensor_.end() && next->first.starts_with(prefix)) return prefix;
  }
  throw InputError("weights", fmt::format("{0} has no tensor of layer {1}, such as model.layers.{1}.*; layer_index "
                                          "picks another, and a model's folder has all its shards",
                                          path_, index));
}

const TensorEntry& Checkpoint::entry_of(const std::string& name) {
  const auto place = file_of_tensor_.find(name);
  if (place == file_of_tensor_.end()) throw InputError("weights", fmt::format("{} has no tensor '{}'", path_, name));
  const std::string& file = place->second;
  if (!headers_.contains(file)) headers_[file] = read_safetensors_header(file, inputs_);
  const auto entry = headers_[file].find(name);
  if (entry == headers_[file].end())
    throw InputError("weights", fmt::format("{} has no tensor '{}', though its index says so", file, name));
  return entry->second;
}

std::vector<std::size_t> Checkpoint::shape_of(const std::string& name) {
  if (file_of_tensor_.contains(name)) return entry_of(name).shape;
  if (!file_of_tensor_.contains(name + "_blocks")) return {};
  std::vector<std::size_t> shape = entry_of(name + "_blocks").shape;
  if (shape.size() < 2 || shape.back() != kMxBlock / 2) return {};
  shape.pop_back();
  shape.back() *= kMxBlock;
  return shape;
}

Inputs::Part Checkpoint::bytes_of(const std::string& name, std::size_t element_bytes,
                                  std::optional<TensorSlice> slice) {
  const TensorEntry& entry = entry_of(name);
  std::uint64_t bytes = element_bytes;
  bool overflows = false;
  for (const std::size_t extent : entry.shape) overflows |= __builtin_mul_overflow(bytes, extent, &bytes);
  if (overflows || bytes != entry.bytes || bytes == 0) {
    throw InputError("weights", fmt::format("{} has {} bytes for '{}', which do not make its shape {}", entry.file,
                                            entry.bytes, name, shape_text(entry.shape)));
  }
  used_.insert(name);
  if (slice) bytes /= slice->count;
  return inputs_.part(entry.file, entry.offset + (slice ? slice->index * bytes : 0), bytes);
}

Checkpoint::Reader Checkpoint::floats(const std::string& name, const std::string& type, std::size_t columns,
                                      std::optional<TensorSlice> slice) {
  const ElementType element = ElementType::named(type, name);
  return [bytes = bytes_of(name, element.bytes, slice), read = element.read, columns,
          where = std::make_shared<const std::string>(fmt::format("'{}' in {}", name, path_))](auto row, auto column) {
    const float value = read(bytes->data(), row * columns + column);
    if (!std::isfinite(value)) throw InputError("weights", fmt::format("{} holds {}", *where, value));
    return value;
  };
}

/// There is a scale for the tensor, for each row, or for each block.
Checkpoint::Reader Checkpoint::with_scales(const std::string& name, const std::vector<std::size_t>& shape,
                                           std::optional<TensorSlice> slice) {
  const std::string scales = name + (file_of_tensor_.contains(name + "_scale") ? "_scale" : "_scale_inv");
  const TensorEntry& entry = entry_of(scales);
  std::vector<std::size_t> grid = entry.shape;
  const bool is_stacked = slice && !grid.empty() && grid.front() == slice->count;
  if (is_stacked) grid.erase(grid.begin());
  const bool has_grid = grid.size() <= 2 && shape.size() == 2;
  grid.resize(2, 1);
  const std::size_t rows = has_grid ? block_side(shape[0], grid[0]) : 0;
  const std::size_t columns = has_grid ? block_side(shape[1], grid[1]) : 0;
  if (rows == 0 || columns == 0)
    throw NotModelled(
        fmt::format("fp8 weights whose scales have the shape {}, as '{}'", shape_text(entry.shape), scales));
  return [codes = floats(name, "F8_E4M3", shape[1], slice), rows, columns,
          scale = floats(scales, entry.type, grid[1], is_stacked ? slice : std::nullopt)](auto row, auto column) {
    return codes(row, column) * scale(row / rows, column / columns);
  };
}

/// A byte holds two values, the first in its low half, and each 32 values of a row share a power of two.
Checkpoint::Reader Checkpoint::unpacked_mxfp4(const std::string& name, std::size_t columns,
                                              std::optional<TensorSlice> slice) {
  std::vector<std::size_t> grid = entry_of(name + "_blocks").shape;
  grid.pop_back();
  if (entry_of(name + "_scales").shape != grid)
    throw InputError("weights", fmt::format("'{}_scales' in {} must have the shape {}", name, path_, shape_text(grid)));
  const auto bytes = bytes_of(name + "_blocks", 1, slice);
  const Reader scale = floats(name + "_scales", "F8_E8M0", columns / kMxBlock, slice);
  return [bytes, columns, scale](auto row, auto column) {
    const auto both = static_cast<std::uint8_t>((*bytes)[(row * columns + column) / 2]);
    return E2m1::decode(column % 2 == 0 ? both & 15 : both >> 4) * scale(row, column / kMxBlock);
  };
}

Checkpoint::Reader Checkpoint::tensor(const std::string& name, const std::vector<std::size_t>& shape,
                                      std::optional<TensorSlice> slice) {
  const std::string module = name.substr(0, name.rfind('.'));
  for (const char* packed : {".qweight", ".weight_packed", ".weight.absmax", ".weight_scale_2"}) {
    if (file_of_tensor_.contains(module + packed))
      throw NotModelled(fmt::format("a checkpoint's weights packed as in '{}{}'; random weights run", module, packed));
  }
  std::vector<std::size_t> whole = shape;
  if (slice) whole.insert(whole.begin(), slice->count);
  const bool is_mxfp4 = !file_of_tensor_.contains(name) && !shape_of(name).empty();
  const std::string type = entry_of(is_mxfp4 ? name + "_blocks" : name).type;
  if (shape_of(name) != whole) {
    throw InputError("weights", fmt::format("'{}' in {} has the shape {}, but the model needs {}", name, path_,
                                            shape_text(shape_of(name)), shape_text(whole)));
  }
  if (is_mxfp4) return unpacked_mxfp4(name, shape.back(), slice);
  return type == "F8_E4M3" ? with_scales(name, shape, slice) : floats(name, type, shape.back(), slice);
}

std::vector<std::string> Checkpoint::unused_tensors(const std::string& prefix) const {
  std::vector<std::string> names;
  for (const auto& tensor : file_of_tensor_) {
    if (tensor.first.starts_with(prefix) && !used_.contains(tensor.first)) names.push_back(tensor.first);
  }
  return names;
}

bool Checkpoint::has_used_any(const std::string& prefix) const {
  const auto next = used_.lower_bound(prefix);
  return next != used_.end() && next->starts_with(prefix);
}

std::set<std::string> Checkpoint::files() const {
  std::set<std::string> paths;
  for (const auto& tensor : file_of_tensor_) paths.insert(tensor.second);
  return paths;
}

}  // namespace attnsim
