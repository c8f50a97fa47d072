// The words that a user's program passes to its kernels and writes from its host script.
#pragma once

#include "models/tensix/program/program.h"

namespace attnsim::user_program {

/// Where the words are going. Compile-time arguments have no core.
struct ArgumentScope {
  const tensix::ChipSpec& chip;
  const tensix::Program& program;
  std::optional<tensix::CoreCoord> core;
  std::uint32_t core_index = 0;
};

/// An integer, a float (as its bits), a flag, or sums and products of integers and `$` names. Throws InputError.
std::uint32_t evaluate(const std::string& text, const ArgumentScope& scope, const std::string& path);
std::vector<std::uint32_t> evaluate(const std::vector<std::string>& texts, const ArgumentScope& scope,
                                    const std::string& path);

}  // namespace attnsim::user_program
