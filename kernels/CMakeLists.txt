attnsim_library(kernels)
target_link_libraries(attnsim_kernels
  PUBLIC attnsim_models
  PRIVATE Eigen3::Eigen PkgConfig::xxhash Threads::Threads nlohmann_json::nlohmann_json yaml-cpp ${CMAKE_DL_LIBS})
attnsim_device_code(attnsim_kernels)
attnsim_add_models(attnsim_kernels ${CMAKE_CURRENT_SOURCE_DIR}/workloads/model)

file(GLOB gpu_api CONFIGURE_DEPENDS gpu/sdk/*.h ${PROJECT_SOURCE_DIR}/models/gpu/tile/api/*.h
  ${PROJECT_SOURCE_DIR}/models/gpu/memory/rows.h)
file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*/*.cpp gpu/*/*.h)
attnsim_embed(attnsim_kernels embedded_gpu_api ${PROJECT_SOURCE_DIR} ${gpu_api})
attnsim_embed(attnsim_kernels embedded_gpu_sources ${PROJECT_SOURCE_DIR} ${gpu_sources})

# A folder FAMILY/NAME that holds NAME.cpp is a kernel, unless it is one of a family's shared folders. It defines
# NAME_FAMILY_kernel(), and all_kernels() lists it.
foreach(family tensix gpu)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/${family} ${family}/*/*.cpp)
  list(FILTER sources EXCLUDE REGEX "^(common|sdk|toolchain)/")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    if(source STREQUAL "${name}/${name}.cpp")
      string(APPEND declarations "Kernel ${name}_${family}_kernel();\n")
      string(APPEND entries "${name}_${family}_kernel(), ")
    endif()
  endforeach()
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
