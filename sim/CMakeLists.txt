attnsim_library(sim)
target_link_libraries(attnsim_sim PUBLIC attnsim_kernels attnsim_viz PRIVATE nlohmann_json::nlohmann_json yaml-cpp)
target_compile_definitions(attnsim_sim PUBLIC ATTNSIM_VERSION="${PROJECT_VERSION}")
attnsim_embed(attnsim_sim embedded_accuracy ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/accuracy.yaml)

add_executable(attnsim cli/main.cpp)
target_link_libraries(attnsim PRIVATE attnsim_sim CLI11::CLI11)
