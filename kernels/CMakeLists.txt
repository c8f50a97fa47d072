attnsim_library(kernels)
target_link_libraries(attnsim_kernels
  PUBLIC attnsim_models
  PRIVATE Eigen3::Eigen PkgConfig::xxhash Threads::Threads nlohmann_json::nlohmann_json yaml-cpp)
attnsim_device_code(attnsim_kernels)

# A folder NAME that holds NAME.cpp is a kernel.
file(GLOB plans CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
foreach(plan IN LISTS plans)
  cmake_path(GET plan STEM name)
  if(plan STREQUAL "${name}/${name}.cpp" AND NOT name STREQUAL "toolchain")
    string(APPEND declarations "Kernel ${name}_kernel();\n")
    string(APPEND entries "${name}_kernel(), ")
  endif()
endforeach()
file(CONFIGURE OUTPUT all_kernels.cpp @ONLY CONTENT [[
#include "kernels/plan/kernel.h"
namespace attnsim {
@declarations@
const std::vector<Kernel>& all_kernels() {
  static const std::vector<Kernel> kernels = {@entries@};
  return kernels;
}
}  // namespace attnsim
]])
target_sources(attnsim_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_kernels.cpp)
