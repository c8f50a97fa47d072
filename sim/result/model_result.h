// What a result says of a language model: its size, its memory, and its tokens per second.
#pragma once

#include <string>

#include "sim/result/result.h"

namespace attnsim {

/// The end of the summary of a layer or a step.
std::string model_text(const Result& result);

/// The fields `model`, `memory`, `layer` and `step`, as far as the run has them.
void add_model(Json& json, const Result& result);

}  // namespace attnsim
