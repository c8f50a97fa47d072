# A project of its own, which uses an installed attnsim.
cmake_minimum_required(VERSION 3.16)
project(own_dram CXX)

find_package(attnsim REQUIRED)
add_executable(own_dram main.cpp)
target_link_libraries(own_dram PRIVATE attnsim::systemc)
