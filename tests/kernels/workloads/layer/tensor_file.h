// Writes .safetensors files.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace attnsim::test {

class TensorFile {
 public:
  template <typename Element>
  TensorFile& add(const std::string& name, const std::string& type, const std::vector<std::size_t>& shape,
                  const std::vector<Element>& elements) {
    const std::size_t begin = data_.size();
    data_.append(reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element));
    header_[name] = {{"dtype", type}, {"shape", shape}, {"data_offsets", {begin, data_.size()}}};
    return *this;
  }

  std::string bytes() const { return with_header(header_.dump()) + data_; }

  static std::string with_header(const std::string& header) {
    const std::uint64_t length = header.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof(length)) + header;
  }

 private:
  nlohmann::json header_ = nlohmann::json::object();
  std::string data_;
};

}  // namespace attnsim::test
