// The stages of a run, for the summary and the JSON.
#pragma once

#include "sim/result/result.h"

namespace attnsim {

/// The summary's table of stages. Empty for a run of a single kernel.
std::string stages_text(const Result& result);
/// Adds the field `stages`.
void add_stages(Json& json, const Result& result);

}  // namespace attnsim
