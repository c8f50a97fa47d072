# Cross-compiles the code that runs on the simulated RISC-V processors, and embeds it together with the kit that
# compiles users' kernels at run time. Both read their flags from the files written here.
find_program(ATTNSIM_DEVICE_COMPILER riscv64-unknown-elf-gcc REQUIRED)

# The bare-metal compiler has no library headers, so it borrows those of the Linux cross compiler.
set(ATTNSIM_DEVICE_HEADERS /usr/riscv64-linux-gnu/include CACHE PATH "C and C++ library headers for RISC-V")

function(attnsim_write_if_changed path content)
  file(CONFIGURE OUTPUT ${path} CONTENT "@content@" @ONLY)
endfunction()

function(attnsim_write_flags path)
  list(JOIN ARGN "\n" lines)
  attnsim_write_if_changed(${path} "${lines}\n")
  set(kit_files ${kit_files} ${path} PARENT_SCOPE)
endfunction()

function(attnsim_device_flags kit)
  execute_process(COMMAND ${ATTNSIM_DEVICE_COMPILER} -dumpversion OUTPUT_VARIABLE version)
  string(REGEX MATCH "^[0-9]+" major "${version}")
  set(cxx_headers ${ATTNSIM_DEVICE_HEADERS}/c++/${major})
  if(NOT EXISTS ${cxx_headers}/cstdint)
    message(FATAL_ERROR "No C++ headers in ${cxx_headers}: install libstdc++-${major}-dev-riscv64-cross")
  endif()

  # Clang understands these two as well, so the linter can use them.
  set(target -march=rv32im -mabi=ilp32 -idirafter${ATTNSIM_DEVICE_HEADERS})
  attnsim_write_flags(${kit}/c.flags -std=gnu99 ${target} -Werror=implicit-function-declaration)
  attnsim_write_flags(${kit}/cxx.flags -std=gnu++17 ${target} -fno-exceptions -fno-rtti -fno-threadsafe-statics
    -fno-use-cxa-atexit -isystem${cxx_headers} -isystem${cxx_headers}/riscv64-linux-gnu -include attnsim/prelude.h)

  attnsim_write_flags(${kit}/code.flags
    -O2 -ffast-math -mstrict-align -msmall-data-limit=0 -ffunction-sections -fdata-sections -pipe
    -g -fno-var-tracking -fdiagnostics-color=never
    # L1 starts at address 0 and is read as any type; an endless loop or a division by zero must stay as written.
    -fno-strict-aliasing -fno-delete-null-pointer-checks --param=min-pagesize=0 -fno-finite-loops
    -fno-isolate-erroneous-paths-dereference -fno-tree-loop-distribute-patterns
    # Each of these would let one instruction stand for several lines, or drop a caller from the stack.
    -fno-crossjumping -fno-tree-tail-merge -fno-tree-sink -fno-tree-cselim -fno-code-hoisting -fno-store-merging
    -fno-ipa-icf -fno-optimize-sibling-calls)
  attnsim_write_flags(${kit}/link.flags -nostdlib -static -Wl,--gc-sections,--nmagic -lgcc)
  set(kit_files ${kit_files} PARENT_SCOPE)
endfunction()

function(attnsim_forwarding_headers kit)
  set(list ${PROJECT_SOURCE_DIR}/kernels/tensix/sdk/include_paths.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(STRINGS ${list} lines REGEX "^[^#]")
  foreach(line IN LISTS lines)
    if(line MATCHES "^-> (.*)")
      string(REGEX REPLACE " ?([^ ]+)" "#include \"\\1\"\n" includes "${CMAKE_MATCH_1}")
      continue()
    endif()
    string(REGEX MATCH "^([^ ]+)(.*)" line "${line}")
    set(header ${CMAKE_MATCH_1})
    string(REGEX REPLACE " ([^ ]+)" "using experimental::\\1;\n" names "${CMAKE_MATCH_2}")
    if(names)
      set(names "#ifndef ATTNSIM_EARLIER_TT_METAL\n${names}#endif\n")
    endif()
    foreach(folder compute_kernel_api api/compute)
      string(REPLACE "{compute}" ${folder} path ${kit}/include/${header})
      attnsim_write_if_changed(${path} "${includes}${names}")
      list(APPEND kit_files ${path})
    endforeach()
  endforeach()
  attnsim_write_if_changed(${kit}/include/gnu/stubs-ilp32.h "/* The borrowed C library lacks this for 32 bits. */\n")
  list(REMOVE_DUPLICATES kit_files)
  set(kit_files ${kit_files} ${kit}/include/gnu/stubs-ilp32.h PARENT_SCOPE)
endfunction()

# Users copy the built-in kernels, so device code includes kernels/tensix/<folder>/device/<file>.h by a name that does not
# follow the tree: "attnsim/<folder>/<file>.h". Copies made from 0.1.0 spell three of the folders otherwise.
function(attnsim_builtin_headers kit)
  set(former_common kernels/attention/shared)
  set(former_gemm kernels/tensix_gemm/device)
  set(former_resident_decode kernels/resident_decode/device)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels/tensix/*/device/*.h)
  foreach(header IN LISTS headers)
    string(REGEX MATCH "([^/]+)/device/(.+)" match ${header})
    foreach(folder attnsim/${CMAKE_MATCH_1} ${former_${CMAKE_MATCH_1}})
      attnsim_write_if_changed(${kit}/include/${folder}/${CMAKE_MATCH_2} "#include \"${header}\"\n")
      list(APPEND kit_files ${kit}/include/${folder}/${CMAKE_MATCH_2})
    endforeach()
  endforeach()
  set(kit_files ${kit_files} PARENT_SCOPE)
endfunction()

function(attnsim_linker_script kit)
  set(abi ${PROJECT_SOURCE_DIR}/models/tensix/program/abi.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${abi})
  foreach(base CODE_BASE PRIVATE_BASE)
    file(STRINGS ${abi} definition REGEX "define ATTNSIM_${base} ")
    string(REGEX MATCH "0x[0-9A-F]+" ${base} "${definition}")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/kernels/tensix/sdk/runtime/kernel.ld.in ${kit}/kernel.ld @ONLY)
  set(kit_files ${kit_files} ${kit}/kernel.ld PARENT_SCOPE)
endfunction()

# Runs the compiler from the repository root, so that debug information names sources relative to it.
function(attnsim_cross_compile kit output source)
  set(root ${PROJECT_SOURCE_DIR})
  file(RELATIVE_PATH name ${PROJECT_BINARY_DIR} ${output})
  get_filename_component(folder ${output} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${output}
    COMMAND ${ATTNSIM_DEVICE_COMPILER} @${kit}/code.flags -DATTNSIM_BUILTIN
      -Wall -Wextra -Werror -Wno-missing-field-initializers
      -I${root}/kernels/tensix/sdk/api -I${root}/kernels/tensix/sdk/api/resident -I${kit}/include -I${root}
      -ffile-prefix-map=${root}=. -ffile-prefix-map=${kit}=kit -MMD -MF ${output}.d -o ${output} ${source} ${ARGN}
    DEPENDS ${source} ${kit_files}
    DEPFILE ${output}.d
    WORKING_DIRECTORY ${root}
    COMMENT "Cross-compiling ${name}"
    VERBATIM)
endfunction()

# Makes "<kernel>/<file>.<thread>" of each kernels/tensix/<kernel>/device/<file>.cpp; a data mover has only thread 0.
function(attnsim_builtin_kernels kit folder)
  set(link @${kit}/cxx.flags -T${kit}/kernel.ld ${kit}/runtime.o @${kit}/link.flags)
  set(threads UNPACK MATH PACK)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/tensix/*/device/*.cpp)
  foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/([^/]+)/device/([^/]+)\\.cpp$" "\\1/\\2" name ${source})
    if(name MATCHES "/compute")
      foreach(index RANGE 2)
        list(GET threads ${index} thread)
        attnsim_cross_compile(${kit} ${folder}/${name}.${index} ${source}
          -DCOMPILE_FOR_TRISC=${index} -DTRISC_${thread} ${link})
        list(APPEND binaries ${folder}/${name}.${index})
      endforeach()
    else()
      set(noc 0)
      if(name MATCHES "/writer")
        set(noc 1)
      endif()
      attnsim_cross_compile(${kit} ${folder}/${name}.0 ${source} -DNOC_INDEX=${noc} ${link})
      list(APPEND binaries ${folder}/${name}.0)
    endif()
  endforeach()
  set(binaries ${binaries} PARENT_SCOPE)
endfunction()

function(attnsim_device_code target)
  set(root ${PROJECT_SOURCE_DIR})
  set(kit ${CMAKE_CURRENT_BINARY_DIR}/kit)
  attnsim_device_flags(${kit})
  attnsim_forwarding_headers(${kit})
  attnsim_builtin_headers(${kit})
  attnsim_linker_script(${kit})
  attnsim_cross_compile(${kit} ${kit}/runtime.o ${root}/kernels/tensix/sdk/runtime/runtime.c @${kit}/c.flags -c -g0)
  list(APPEND kit_files ${kit}/runtime.o)
  attnsim_builtin_kernels(${kit} ${CMAKE_CURRENT_BINARY_DIR}/builtin)

  file(GLOB_RECURSE api CONFIGURE_DEPENDS ${root}/kernels/tensix/sdk/api/*)
  file(GLOB sources CONFIGURE_DEPENDS ${root}/kernels/tensix/*/device/*.cpp ${root}/kernels/tensix/*/device/*.h)
  attnsim_embed(${target} embedded_device_api ${root} ${api} ${root}/models/tensix/program/abi.h)
  attnsim_embed(${target} embedded_device_kit ${kit} ${kit_files})
  attnsim_embed(${target} embedded_builtin_sources ${root} ${sources})
  attnsim_embed(${target} embedded_builtin_binaries ${CMAKE_CURRENT_BINARY_DIR}/builtin ${binaries})
endfunction()
