#include "base/files/npy.h"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

/// The text after `'key':` in the header's Python dictionary.
std::string_view entry(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? "" : trimmed(header.substr(colon + 1));
}

}  // namespace

NpyView::NpyView(std::string_view bytes, const std::string& label) {
  constexpr std::size_t kLengthAt = kMagic.size() + 2;
  if (!bytes.starts_with(kMagic) || bytes.size() < kLengthAt + 4) {
    throw InputError(fmt::format("{} is not a .npy file{}", label,
                                 bytes.starts_with("PK") ? " but a zip archive; save one array with numpy.save" : ""));
  }
  const std::size_t length_bytes = bytes[kMagic.size()] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[kLengthAt], length_bytes);
  bytes.remove_prefix(kLengthAt + length_bytes);
  if (length > bytes.size()) throw InputError(label + " is cut short in its header");
  parse_header(bytes.substr(0, length), label);

  data_ = bytes.substr(length);
  auto needed = static_cast<double>(item_bytes_);
  for (const std::size_t extent : shape_) needed *= static_cast<double>(extent);
  if (!(needed <= static_cast<double>(data_.size()))) {
    throw InputError(fmt::format("{} is cut short: shape {} needs {} bytes, and it has {}", label, shape_text(shape_),
                                 needed, data_.size()));
  }
  data_ = data_.substr(0, static_cast<std::size_t>(needed));
}

void NpyView::parse_header(std::string_view header, const std::string& label) {
  const std::string_view quoted = entry(header, "descr");
  const std::string_view type = quoted.size() > 4 && quoted[4] == quoted[0] ? quoted.substr(1, 3) : "???";
  constexpr std::array<std::string_view, 12> kKnown = {"f2", "f4", "f8", "b1", "i1", "i2",
                                                       "i4", "i8", "u1", "u2", "u4", "u8"};
  if (std::ranges::count(kKnown, type.substr(1)) == 0) {
    throw InputError(fmt::format("{} has the element type {}; save it as float32", label,
                                 printable(quoted.substr(0, quoted.find(',')).substr(0, 40))));
  }
  big_endian_ = type[0] == '>';
  kind_ = type[1];
  item_bytes_ = type[2] - '0';
  fortran_order_ = entry(header, "fortran_order").starts_with("True");

  const std::string_view tuple = entry(header, "shape");
  if (!tuple.starts_with('(') || tuple.find(')') == std::string_view::npos)
    throw InputError(label + " has no shape in its header");
  for (const std::string& extent : split(tuple.substr(1, tuple.find(')') - 1), ",L")) {
    shape_.push_back(integer_within(extent, 0, INT64_MAX, "each extent of " + label));
  }
  if (shape_.size() > 32) throw InputError(label + " has more than 32 dimensions");
}

double NpyView::operator[](std::size_t index) const {
  if (fortran_order_) {
    std::size_t position = 0;
    for (auto extent = shape_.rbegin(); extent != shape_.rend(); index /= *extent++)
      position = position * *extent + index % *extent;
    index = position;
  }
  std::array<char, 8> item{};
  std::copy_n(&data_[index * item_bytes_], item_bytes_, item.begin());
  if (big_endian_) std::reverse(item.begin(), item.begin() + item_bytes_);
  const auto bits = std::bit_cast<std::uint64_t>(item);
  const std::size_t unused = 64 - 8 * item_bytes_;
  if (kind_ == 'i') return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  if (kind_ != 'f') return static_cast<double>(bits);
  if (item_bytes_ == 2)
    return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(static_cast<std::uint16_t>(bits)));
  return item_bytes_ == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

Array NpyView::to_array() const {
  Array array = {shape_, std::vector<float>(size())};
  for (std::size_t i = 0; i < array.values.size(); ++i) array.values[i] = static_cast<float>((*this)[i]);
  return array;
}

std::string shape_text(const std::vector<std::size_t>& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string to_npy(const Array& array) {
  std::string header =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': {}, }}", shape_text(array.shape));
  constexpr std::size_t kPreamble = kMagic.size() + 4;
  header.resize(round_up(kPreamble + header.size() + 1, 64) - kPreamble - 1, ' ');
  header += '\n';
  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  bytes += header;
  return bytes.append(reinterpret_cast<const char*>(array.values.data()), array.values.size() * sizeof(float));
}

}  // namespace attnsim
