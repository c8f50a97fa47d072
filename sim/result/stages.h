// The stages of a run, and the tokens per second that a layer implies.
#pragma once

#include "sim/result/result.h"

namespace attnsim {

/// The summary's table of stages. Empty for a run of a single kernel.
std::string stages_text(const Result& result);
/// Adds the fields `stages` and `layer`.
void add_stages(Json& json, const Result& result);

}  // namespace attnsim
