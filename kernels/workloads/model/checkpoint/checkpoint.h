// A model's weights as Hugging Face stores them: one .safetensors file, or shards with an index.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/workloads/model/checkpoint/safetensors.h"

namespace attnsim {

/// One of the tensors that are stacked along a first dimension.
struct TensorSlice {
  std::uint32_t index = 0;
  std::uint32_t count = 0;
};

/// A shard is opened only when one of its tensors is asked for, so the others need not be on disk.
class Checkpoint {
 public:
  /// The value at a row and a column. It is thread-safe, and outlives the checkpoint.
  using Reader = std::function<float(std::uint32_t row, std::uint32_t column)>;

  /// `path` is a .safetensors file, an index, or the folder of either. Throws InputError.
  Checkpoint(const std::string& path, Inputs& inputs);
  /// The path of the file `name` in the checkpoint's folder.
  static std::string file_beside(const std::string& path, const std::string& name, Inputs& inputs);

  /// What the names of a layer's tensors start with, such as "model.layers.3.". Throws InputError if there are none.
  std::string prefix_of_layer(std::uint32_t index) const;
  /// As the tensor's values have it, also where they are packed. Empty if there is no such tensor.
  std::vector<std::size_t> shape_of(const std::string& name);
  /// `shape` has one or two dimensions, and leaves out that of `slice`. fp8 comes with its scales applied, and mxfp4
  /// unpacked. No value is read yet. Throws InputError, or NotModelled for another form of quantisation.
  Reader tensor(const std::string& name, const std::vector<std::size_t>& shape, std::optional<TensorSlice> slice);

  /// Those whose names start with `prefix` and that nothing has asked for.
  std::vector<std::string> unused_tensors(const std::string& prefix) const;
  bool has_used_any(const std::string& prefix) const;
  /// The files that hold tensors.
  std::set<std::string> files() const;

 private:
  void read_index(const std::string& index);
  const TensorEntry& entry_of(const std::string& name);
  Inputs::Part bytes_of(const std::string& name, std::size_t element_bytes, std::optional<TensorSlice> slice);
  Reader floats(const std::string& name, const std::string& type, std::size_t columns,
                std::optional<TensorSlice> slice);
  Reader with_scales(const std::string& name, const std::vector<std::size_t>& shape, std::optional<TensorSlice> slice);
  Reader unpacked_mxfp4(const std::string& name, std::size_t columns, std::optional<TensorSlice> slice);

  std::string path_;
  Inputs& inputs_;
  std::map<std::string, std::string> file_of_tensor_;
  std::map<std::string, std::map<std::string, TensorEntry>> headers_;
  std::set<std::string> used_;
};

}  // namespace attnsim
