attnsim_library(kernels)
target_link_libraries(attnsim_kernels
  PUBLIC attnsim_models
  PRIVATE Eigen3::Eigen PkgConfig::xxhash Threads::Threads nlohmann_json::nlohmann_json yaml-cpp ${CMAKE_DL_LIBS})
attnsim_device_code(attnsim_kernels)

file(GLOB gpu_api CONFIGURE_DEPENDS gpu/sdk/*.h ${PROJECT_SOURCE_DIR}/models/gpu/tile/api/*.h
  ${PROJECT_SOURCE_DIR}/models/gpu/memory/rows.h)
file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*/*.cpp gpu/*/*.h)
attnsim_embed(attnsim_kernels embedded_gpu_api ${PROJECT_SOURCE_DIR} ${gpu_api})
attnsim_embed(attnsim_kernels embedded_gpu_sources ${PROJECT_SOURCE_DIR} ${gpu_sources})

# Each folder NAME of `parent` that holds NAME.cpp is a kernel. It defines NAME_<suffix>(), and all_<suffix>s() lists it.
function(attnsim_register_kernels parent type suffix header)
  file(GLOB plans CONFIGURE_DEPENDS RELATIVE ${parent} ${parent}/*/*.cpp)
  foreach(plan IN LISTS plans)
    cmake_path(GET plan STEM name)
    if(plan STREQUAL "${name}/${name}.cpp" AND NOT name STREQUAL "toolchain")
      string(APPEND declarations "${type} ${name}_${suffix}();\n")
      string(APPEND entries "${name}_${suffix}(), ")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT all_${suffix}s.cpp @ONLY CONTENT [[
#include "@header@"
namespace attnsim {
@declarations@
const std::vector<@type@>& all_@suffix@s() {
  static const std::vector<@type@> kernels = {@entries@};
  return kernels;
}
}  // namespace attnsim
]])
  target_sources(attnsim_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_${suffix}s.cpp)
endfunction()

attnsim_register_kernels(${CMAKE_CURRENT_SOURCE_DIR}/tensix Kernel kernel kernels/plan/kernel.h)
attnsim_register_kernels(${CMAKE_CURRENT_SOURCE_DIR}/gpu GpuKernel gpu_kernel kernels/gpu/plan.h)
