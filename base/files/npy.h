// NumPy's .npy files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace attnsim {

/// Floats in C order.
struct Array {
  std::vector<std::size_t> shape;
  std::vector<float> values;
};

/// A view of a file's bytes, of any real, integer or bool type, in either byte order and either element order.
class NpyView {
 public:
  /// Throws an InputError that starts with `label`.
  NpyView(std::string_view bytes, const std::string& label);

  const std::vector<std::size_t>& shape() const { return shape_; }
  std::size_t size() const { return data_.size() / item_bytes_; }
  /// The element at that position in C order.
  double operator[](std::size_t index) const;
  Array to_array() const;

 private:
  void parse_header(std::string_view header, const std::string& label);

  std::string_view data_;
  std::vector<std::size_t> shape_;
  char kind_ = 'f';
  std::size_t item_bytes_ = 4;
  bool big_endian_ = false;
  bool fortran_order_ = false;
};

/// A shape as Python prints it, such as "(2, 3)".
std::string shape_text(const std::vector<std::size_t>& shape);
std::string to_npy(const Array& array);

}  // namespace attnsim
