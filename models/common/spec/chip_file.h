// A chip description as text: named constants, each with its unit and origin.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace YAML {
class Node;
}

namespace attnsim {

inline constexpr int kChipFormatVersion = 1;

struct ChipField {
  std::string name;
  std::string value;
  std::string unit;
  std::string origin;
  std::string place;  ///< "FILE:LINE: " if a user's file gives it.
};

class ChipFile {
 public:
  /// Gives the chip that a file's `base:` names.
  using BaseLoader = std::function<ChipFile(const std::string&)>;

  /// A file with no `base:` inherits from the chip that its `architecture:` names, so that it still opens after
  /// a release adds fields. Only that chip's own file stands alone.
  /// `label` names the file in errors. Throws InputError.
  static ChipFile parse(const YAML::Node& root, const std::string& label, const BaseLoader& load_base,
                        bool stands_alone = false);

  /// Throws an InputError, with a suggestion, for a field that the chip does not have.
  void set(const std::string& name, const std::string& value);

  const std::vector<ChipField>& fields() const { return fields_; }
  const ChipField* find(std::string_view name) const;

  /// These throw an InputError if the field is missing or out of range.
  const std::string& text(std::string_view name) const;
  std::uint32_t integer(std::string_view name, std::uint32_t low, std::uint32_t high) const;
  std::uint32_t power_of_two(std::string_view name, std::uint32_t low, std::uint32_t high) const;
  double number(std::string_view name, double low, double high) const;

  /// The chip as a complete YAML file, which needs no base.
  std::string to_yaml() const;

 private:
  ChipField& existing(const std::string& name);

  std::vector<ChipField> fields_;
};

}  // namespace attnsim
