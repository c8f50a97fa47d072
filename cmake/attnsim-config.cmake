# find_package(attnsim) gives the libraries attnsim::attnsim and attnsim::systemc, and the executable attnsim::program.
if(NOT TARGET attnsim::attnsim)
  include(${CMAKE_CURRENT_LIST_DIR}/attnsim-targets.cmake)
  set_property(TARGET attnsim::attnsim APPEND PROPERTY
    INTERFACE_COMPILE_DEFINITIONS ATTNSIM_PROGRAM="$<TARGET_FILE:attnsim::program>")
endif()
