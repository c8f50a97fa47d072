#include "kernels/plan/output_file.h"

#include <fmt/core.h>

#include "models/common/error.h"
#include "traces/trace_error.h"

namespace attnsim {
namespace {

constexpr std::size_t kPendingBytes = 1 << 16;

/// Replacing what /dev/stdout leads to would cut it off from the shell that has it open.
trace::DraftFile::Way way_to_write(const std::string& path) {
  std::error_code error;
  const bool is_open = (path.starts_with("/dev/") || path.starts_with("/proc/")) &&
                       std::filesystem::is_symlink(path, error) && std::filesystem::exists(path, error);
  return is_open ? trace::DraftFile::Way::kInPlace : trace::DraftFile::Way::kReplace;
}

template <typename Action>
auto as_input_error(Action action) {
  try {
    return action();
  } catch (const trace::TraceError& error) {
    throw InputError(error.what());
  }
}

}  // namespace

void check_writable(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error))
    throw InputError(fmt::format("cannot write '{}': it is a folder", path));
  // Opening anything else would empty it, or wait for a reader.
  if (way_to_write(path) == trace::DraftFile::Way::kReplace && !std::filesystem::is_other(path, error))
    const OutputFile trial(path);
}

void check_outputs(const std::vector<std::string>& outputs, const std::set<std::string>& inputs) {
  const auto identity = [](const std::string& path) {
    std::error_code error;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(trace::behind_links(path), error), error);
  };
  std::set<std::filesystem::path> taken;
  for (const std::string& input : inputs) taken.insert(identity(input));
  for (const std::string& output : outputs) {
    std::error_code error;
    if (output.empty() || std::filesystem::is_other(output, error) || taken.insert(identity(output)).second) continue;
    throw InputError(
        fmt::format("cannot write '{}': the command also reads it, or writes something else to it", output));
  }
}

OutputFile::OutputFile(const std::string& path)
    : file_(as_input_error([&] { return trace::DraftFile(path, way_to_write(path)); })),
      pending_(kPendingBytes),
      stream_(this) {
  setp(pending_.data(), pending_.data() + pending_.size());
  stream_.exceptions(std::ios::badbit);
}

OutputFile::int_type OutputFile::overflow(int_type letter) {
  sync();
  return letter == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(letter));
}

int OutputFile::sync() {
  as_input_error([this] { file_.write({pbase(), pptr()}); });
  setp(pbase(), epptr());
  return 0;
}

void OutputFile::commit() {
  sync();
  as_input_error([this] {
    file_.close();
    file_.publish();
  });
}

}  // namespace attnsim
