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
// ccache:disable, since it cannot see the included files change.
#include <array>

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
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
  target_sources(${target} PRIVATE ${source})
endfunction()
