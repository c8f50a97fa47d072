find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

add_library(attnsim_test_support STATIC support/cli.cpp)
target_link_libraries(attnsim_test_support PUBLIC attnsim_sim nlohmann_json::nlohmann_json)
target_compile_definitions(attnsim_test_support
  PUBLIC ATTNSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PRIVATE ATTNSIM_BINARY_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(attnsim_test_support attnsim)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
list(FILTER test_sources EXCLUDE REGEX "/support/cli\\.cpp$")
add_executable(attnsim_tests ${test_sources})
attnsim_unite_folders(attnsim_tests ${test_sources})
target_link_libraries(attnsim_tests PRIVATE attnsim_test_support GTest::gmock_main ${RAPIDCHECK} PkgConfig::systemc)
# The libraries under test are optimised; optimising the assertions too would double the build time.
target_compile_options(attnsim_tests PRIVATE -O0)
gtest_discover_tests(attnsim_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1")

add_test(NAME ReportPages COMMAND node --test ${CMAKE_CURRENT_SOURCE_DIR}/viz/pages.test.mjs)
set_tests_properties(ReportPages PROPERTIES TIMEOUT 600
  ENVIRONMENT "ATTNSIM=$<TARGET_FILE:attnsim>;ATTNSIM_CACHE=${PROJECT_BINARY_DIR}/test-cache")
# The package and the benchmarks are of the release build alone.
if(ATTNSIM_SANITIZE)
  return()
endif()
add_test(NAME InstalledPackage COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/package_test.sh ${PROJECT_BINARY_DIR})

file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmarks/*_benchmark.cpp)
add_executable(attnsim_benchmarks ${benchmark_sources})
attnsim_unite_folders(attnsim_benchmarks ${benchmark_sources})
target_link_libraries(attnsim_benchmarks PRIVATE attnsim_test_support benchmark::benchmark_main)
