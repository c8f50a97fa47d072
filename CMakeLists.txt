cmake_minimum_required(VERSION 3.25)
project(attnsim VERSION 0.1.0 LANGUAGES CXX)

option(ATTNSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ATTNSIM_WERROR "Treat compiler warnings as errors" OFF)
option(ATTNSIM_TESTS "Build the tests and benchmarks" ON)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/library.cmake)

add_subdirectory(traces)
add_subdirectory(models)
add_subdirectory(viz)
if(ATTNSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
