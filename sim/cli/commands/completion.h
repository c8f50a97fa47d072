// Shell completion. The shell's script asks the program, so it knows every kernel, key and chip of this release.
#pragma once

#include <map>
#include <string>

namespace attnsim {

/// Each command's options, and whether each takes a value.
using Syntax = std::map<std::string, std::map<std::string, bool>>;

std::string completion_script(const std::string& shell);

/// What the last word of a command line may become, one to a line. With none, the shell offers files.
std::string completions(const Syntax& syntax, const std::string& line);

}  // namespace attnsim
