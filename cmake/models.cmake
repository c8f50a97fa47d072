# Each file families/NAME.cpp defines NAME_families(), and each file presets/NAME.json is a preset.
function(attnsim_add_models target folder)
  file(GLOB presets CONFIGURE_DEPENDS ${folder}/presets/*.json)
  attnsim_embed(${target} embedded_presets ${folder}/presets ${presets})

  set(declarations "")
  set(entries "")
  file(GLOB families CONFIGURE_DEPENDS ${folder}/families/*.cpp)
  foreach(family IN LISTS families)
    cmake_path(GET family STEM name)
    string(APPEND declarations "std::vector<ModelFamily> ${name}_families();\n")
    string(APPEND entries "${name}_families(), ")
  endforeach()
  file(CONFIGURE OUTPUT all_model_families.cpp @ONLY CONTENT [[
#include "kernels/workloads/model/family.h"
namespace attnsim {
@declarations@
const std::vector<ModelFamily>& all_model_families() {
  static const std::vector<ModelFamily> families = [] {
    std::vector<ModelFamily> all;
    for (const std::vector<ModelFamily>& some : {@entries@}) all.insert(all.end(), some.begin(), some.end());
    return all;
  }();
  return families;
}
}  // namespace attnsim
]])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_model_families.cpp)
endfunction()
