find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(attnsim_tests ${test_sources})
target_link_libraries(attnsim_tests PRIVATE attnsim_kernels attnsim_viz nlohmann_json::nlohmann_json GTest::gmock_main)
target_compile_definitions(attnsim_tests PRIVATE ATTNSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The libraries under test are optimised; optimising the assertions too would double the build time.
target_compile_options(attnsim_tests PRIVATE -O0)
gtest_discover_tests(attnsim_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmarks/*_benchmark.cpp)
add_executable(attnsim_benchmarks ${benchmark_sources})
target_link_libraries(attnsim_benchmarks PRIVATE attnsim_viz benchmark::benchmark_main)
