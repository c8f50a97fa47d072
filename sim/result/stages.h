// The stages of a run, and the tokens per second that a layer implies.
#pragma once

#include "sim/result/result.h"

namespace attnsim {

/// Empty for a single kernel.
std::string stages_text(const Result& result);
/// The fields `stages` and `layer`.
void add_stages(Json& json, const Result& result);

}  // namespace attnsim
