// What changed between two runs, from their results as JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace attnsim {

/// A file that `run --json` wrote, or a trace. Throws InputError.
nlohmann::ordered_json load_result(const std::string& path);

/// Sections of rows, each with its value in `a` and in `b`. Throws InputError if a field has the wrong type.
nlohmann::ordered_json diff_results(const nlohmann::ordered_json& a, const nlohmann::ordered_json& b);

std::string diff_text(const nlohmann::ordered_json& diff, const std::string& a_name, const std::string& b_name);

}  // namespace attnsim
