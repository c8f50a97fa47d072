#pragma once

#include "kernels/attention/models.h"

namespace attnsim {

/// Reads the text of a Hugging Face config.json. Throws an InputError that names `path`.
ModelShape model_from_config(const std::string& path, std::string_view text);

}  // namespace attnsim
