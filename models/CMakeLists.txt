attnsim_library(models)
target_link_libraries(attnsim_models PUBLIC attnsim_traces PRIVATE yaml-cpp PkgConfig::systemc PkgConfig::elfutils)
# Debian builds SystemC as C++17, and its headers refuse to link with anything else unless told so.
target_compile_definitions(attnsim_models PRIVATE SC_CPLUSPLUS=201703L)

file(GLOB chips CONFIGURE_DEPENDS chips/*.yaml)
attnsim_embed(attnsim_models embedded_chips ${CMAKE_CURRENT_SOURCE_DIR}/chips ${chips})

file(GLOB arithmetic common/numbers/*.cpp)
set_source_files_properties(${arithmetic} PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math;-fno-math-errno")
set_source_files_properties(common/numbers/tile_product.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
