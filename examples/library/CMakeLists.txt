# A project of its own, which uses an installed attnsim.
cmake_minimum_required(VERSION 3.16)
project(best_block CXX)

find_package(attnsim 0.1 REQUIRED)
add_executable(best_block best_block.cpp)
target_link_libraries(best_block PRIVATE attnsim::attnsim)
