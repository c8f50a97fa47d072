attnsim_library(models)
target_link_libraries(attnsim_models PUBLIC attnsim_traces PRIVATE yaml-cpp PkgConfig::systemc PkgConfig::elfutils)

file(GLOB chips CONFIGURE_DEPENDS chips/*.yaml)
attnsim_embed(attnsim_models embedded_chips ${CMAKE_CURRENT_SOURCE_DIR}/chips ${chips})

# A run spends its time in small functions that call each other across these files, so each group is one unit.
file(GLOB_RECURSE core_sources tensix/compute/*.cpp common/ordering/*.cpp)
list(APPEND core_sources common/memory/memory.cpp common/memory/memory_chunk.cpp
  tensix/memory/access_check.cpp tensix/memory/bounds_check.cpp tensix/memory/chip_memory.cpp
  tensix/core/calls/buffer_calls.cpp tensix/core/calls/calls.cpp tensix/core/circular_buffer.cpp tensix/core/calls/noc_calls.cpp
  tensix/core/processor.cpp tensix/core/checks/transfer_check.cpp tensix/core/calls/word_calls.cpp)
file(GLOB noc_sources tensix/noc/*.cpp)
set_target_properties(attnsim_models PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${core_sources} PROPERTIES UNITY_GROUP core)
set_source_files_properties(${noc_sources} PROPERTIES UNITY_GROUP noc)

file(GLOB_RECURSE arithmetic common/numbers/*.cpp)
set_source_files_properties(${arithmetic} PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops;-fno-trapping-math;-fno-math-errno")
set_source_files_properties(common/numbers/math/tile_product.cpp common/numbers/math/bf16_product.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
if(ATTNSIM_SANITIZE)
  target_compile_options(attnsim_models PRIVATE -O1)
endif()
