attnsim_library(sim)
target_link_libraries(attnsim_sim PUBLIC attnsim_kernels attnsim_viz PRIVATE nlohmann_json::nlohmann_json yaml-cpp PkgConfig::systemc)
target_compile_definitions(attnsim_sim PUBLIC ATTNSIM_VERSION="${PROJECT_VERSION}")
attnsim_embed(attnsim_sim embedded_accuracy ${CMAKE_CURRENT_SOURCE_DIR}/result
  ${CMAKE_CURRENT_SOURCE_DIR}/result/accuracy.yaml)
attnsim_embed(attnsim_sim embedded_completion ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/cli/completion.bash)
set(starter starter/scenario.yaml starter/reader.cpp first_kernel/compute.cpp first_kernel/writer.cpp)
list(TRANSFORM starter PREPEND ${PROJECT_SOURCE_DIR}/examples/)
attnsim_embed(attnsim_sim embedded_starter ${PROJECT_SOURCE_DIR}/examples ${starter})
set(gpu_starter ${PROJECT_SOURCE_DIR}/examples/gpu_kernel)
attnsim_embed(attnsim_sim embedded_gpu_starter ${gpu_starter} ${gpu_starter}/scenario.yaml ${gpu_starter}/decode.cpp)

add_executable(attnsim cli/main.cpp)
target_link_libraries(attnsim PRIVATE attnsim_sim CLI11::CLI11)

# The public library starts the program, and so needs none of the others.
add_library(attnsim_api STATIC api/attnsim.cpp)
target_include_directories(attnsim_api PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(attnsim_api PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_features(attnsim_api INTERFACE cxx_std_17)
set_target_properties(attnsim_api PROPERTIES OUTPUT_NAME attnsim EXPORT_NAME attnsim POSITION_INDEPENDENT_CODE ON)
set_target_properties(attnsim PROPERTIES EXPORT_NAME program)

# The public SystemC module, through which the program runs too. The shared library hides all that is behind it.
add_library(attnsim_chip_module OBJECT api/systemc.cpp)
target_link_libraries(attnsim_chip_module PRIVATE attnsim_kernels nlohmann_json::nlohmann_json PkgConfig::systemc)
target_sources(attnsim_sim PRIVATE $<TARGET_OBJECTS:attnsim_chip_module>)
add_library(attnsim_systemc SHARED $<TARGET_OBJECTS:attnsim_chip_module>)
target_link_libraries(attnsim_systemc PRIVATE attnsim_sim INTERFACE ${systemc_LINK_LIBRARIES})
target_link_options(attnsim_systemc PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(attnsim_systemc SYSTEM INTERFACE ${systemc_INCLUDE_DIRS})
target_compile_definitions(attnsim_systemc INTERFACE SC_CPLUSPLUS=${ATTNSIM_SYSTEMC_CPLUSPLUS})
target_compile_features(attnsim_systemc INTERFACE cxx_std_17)
set_target_properties(attnsim_systemc PROPERTIES OUTPUT_NAME attnsim-systemc EXPORT_NAME systemc
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
