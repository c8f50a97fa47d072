set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Fusing a multiply with an add would make values depend on the host's instruction set.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# The same objects make the program and the shared library, in which no function is ever replaced.
add_compile_options(-fPIC -fno-semantic-interposition)
if(ATTNSIM_WERROR)
  add_compile_options(-Werror)
endif()
if(ATTNSIM_SANITIZE)
  add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  # The build takes a third of the time with -Og and without UBSan's checks of every pointer. ASan checks their targets.
  add_compile_options(-Og -fno-sanitize=null,alignment,vptr,pointer-overflow,object-size)
  # With the sanitizers, GCC 12 takes parts of std::regex to be uninitialised.
  add_compile_options(-Wno-maybe-uninitialized)
  add_link_options(-fsanitize=address,undefined)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
