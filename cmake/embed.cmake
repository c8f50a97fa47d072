# Adds `std::span<const EmbeddedFile> attnsim::<function>()` to the target. Files are named by their path below `base`.
function(attnsim_embed target function base)
  set(blobs "")
  set(entries "")
  set(index 0)
  foreach(file IN LISTS ARGN)
    file(RELATIVE_PATH name ${base} ${file})
    set(symbol ${function}_${index})
    string(APPEND blobs
      "asm(\".pushsection .rodata\\n${symbol}: .incbin \\\"${file}\\\"\\n${symbol}_end:\\n.popsection\");\n"
      "extern \"C\" __attribute__((visibility(\"hidden\"))) const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "      {\"${name}\", {${symbol}, ${symbol}_end}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <array>

#include "@function@.sums"
#include "base/embedded.h"
@blobs@
namespace attnsim {
std::span<const EmbeddedFile> @function@() {
  static const std::array<EmbeddedFile, @index@> files = {{
@entries@  }};
  return files;
}
}  // namespace attnsim
]])
  # A compiler cache cannot see what .incbin reads, so the source includes the files' checksums as comments.
  add_custom_command(OUTPUT ${function}.sums DEPENDS ${ARGN} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E sha1sum ${ARGN} | sed "s,^,// ," > ${function}.sums)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${function}.sums)
  target_sources(${target} PRIVATE ${source})
endfunction()
