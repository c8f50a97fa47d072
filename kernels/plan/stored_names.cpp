#include "kernels/plan/stored_names.h"

#include <algorithm>

namespace attnsim {
namespace {

namespace fs = std::filesystem;

/// Absolute, with no `..` inside and no slash at its end.
fs::path spelled_out(const fs::path& path) {
  return (fs::absolute(path.empty() ? "." : path) / "").lexically_normal().parent_path();
}

bool share_a_folder(const fs::path& one, const fs::path& other) {
  return std::distance(one.begin(), std::ranges::mismatch(one, other).in1) > 1;
}

}  // namespace

StoredNames::StoredNames(const fs::path& scenario_folder) : root_(spelled_out(scenario_folder)) {}

fs::path StoredNames::of_folder(const fs::path& folder) {
  const fs::path whole = spelled_out(folder);
  fs::path name = whole.lexically_relative(root_);
  if (!share_a_folder(whole, root_) && whole != root_) {
    const auto holds_it = [&](const fs::path& above) { return std::ranges::mismatch(above, whole).in1 == above.end(); };
    if (std::ranges::none_of(elsewhere_, holds_it)) elsewhere_.push_back(whole);
    const auto above = std::ranges::find_if(elsewhere_, holds_it);
    name = fs::path("elsewhere") / std::to_string(above - elsewhere_.begin() + 1) / whole.lexically_relative(*above);
  }
  // The compiler's option for renaming a folder cannot take an equals sign.
  std::string text = name.lexically_normal();
  std::ranges::replace(text, '=', '_');
  return text;
}

std::string StoredNames::of(const fs::path& path) {
  std::error_code error;
  if (path.empty() || fs::is_directory(path, error)) return of_folder(path);
  return (of_folder(path.parent_path()) / path.filename()).lexically_normal();
}

}  // namespace attnsim
