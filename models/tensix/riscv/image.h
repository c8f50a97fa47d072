// A kernel binary, loaded and decoded. Every processor that runs it shares one.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "models/tensix/riscv/stride.h"

namespace attnsim::tensix {

class DebugInfo;

/// One level of a call stack, inlined or not.
struct Frame {
  std::string function;
  std::string file;
  std::uint32_t line = 0;
};

class Image {
 public:
  /// Throws InputError unless `elf` is an RV32 executable laid out as abi.h says.
  explicit Image(std::string elf);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  const std::string& elf() const { return elf_; }
  std::uint32_t entry() const { return entry_; }
  /// Instructions and constants, from ATTNSIM_CODE_BASE.
  const std::vector<std::uint8_t>& read_only() const { return read_only_; }
  const std::vector<Instruction>& code() const { return code_; }
  const std::vector<Stride>& strides() const { return strides_; }
  /// Globals as they start, from ATTNSIM_PRIVATE_BASE.
  const std::vector<std::uint8_t>& globals() const { return globals_; }

  LoadRole role_of_load_at(std::uint32_t pc) const;
  /// Whether `pc` is in the runtime (memcpy, soft float), which is linked below the entry point.
  bool is_runtime(std::uint32_t pc) const { return pc <= entry_; }

  /// The indices of the instructions that trap into `service`.
  std::span<const std::uint32_t> calls_to(std::uint32_t service) const;
  /// Whether the code has a trap into `service` whose first argument is that constant, or is computed at run time.
  bool may_call(std::uint32_t service, std::uint32_t first_argument) const;
  /// Whether the code has a trap into `service` whose first argument is that constant.
  bool names_in_call(std::uint32_t service, std::uint32_t first_argument) const;

  /// The inlined calls at `pc`, innermost first. Empty without debug information.
  std::vector<Frame> frames_at(std::uint32_t pc) const;

 private:
  bool has_call(std::uint32_t service, std::uint32_t first_argument, bool or_computed) const;

  std::string elf_;
  std::uint32_t entry_ = 0;
  std::vector<std::uint8_t> read_only_;
  std::vector<Instruction> code_;
  std::vector<Stride> strides_;
  std::vector<LoadRole> load_roles_;
  std::map<std::uint32_t, std::vector<std::uint32_t>> calls_;  ///< By service.
  std::vector<std::uint8_t> globals_;
  mutable std::unique_ptr<DebugInfo> debug_info_;  ///< Opened when first needed; most runs never do.
};

}  // namespace attnsim::tensix
