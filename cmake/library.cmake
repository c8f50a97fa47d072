# Makes the current folder one static library. Code under a `device` folder runs on the simulated chip and is left out.
function(attnsim_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/kernels/(.*/)?device/|/sim/(cli|api)/")
  add_library(attnsim_${name} STATIC ${sources})
  target_include_directories(attnsim_${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()
