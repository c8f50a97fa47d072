# Most of the compiler's time goes into library headers, which a folder's sources can then share.
function(attnsim_unite_folders target)
  # GCC takes an included source for a header, where a member of a file-local type would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ATTNSIM_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes the current folder one static library. Code under a `device` folder runs on the simulated chip and is left out.
function(attnsim_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/kernels/.*/device/|/sim/(cli/main\\.cpp|api/)")
  add_library(attnsim_${name} STATIC ${sources})
  attnsim_unite_folders(attnsim_${name} ${sources})
  target_include_directories(attnsim_${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()
