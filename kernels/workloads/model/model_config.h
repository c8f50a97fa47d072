#pragma once

#include "kernels/workloads/model/models.h"

namespace attnsim {

/// Reads the text of a Hugging Face config.json. What it asks for beyond a Llama-style layer, and whatever in it is not
/// understood, becomes a feature of the shape. Throws an InputError that names `path`, or NotModelled for an unknown
/// type of model that has no heads.
ModelShape model_from_config(const std::string& path, std::string_view text);

/// A config that reads to the same model, without the fields that change nothing, such as the path it was saved from.
std::string needed_part_of_config(std::string_view text);

}  // namespace attnsim
