#include "sim/result/diff/diff.h"

#include <nlohmann/json.hpp>

#include "sim/cli/commands/commands.h"
#include "sim/result/result.h"

namespace attnsim {

ExitStatus DiffCommand::operator()() const {
  const Json first = load_result(a);
  const Json diff = diff_results(first, load_result(b));
  print_result(json ? json_text(diff) : diff_text(diff, a, b));
  return kExitOk;
}

}  // namespace attnsim
