// Any bytes as a .npy file: they are refused, or give an array that survives being written and read again.
#include <cstdlib>

#include "base/error.h"
#include "base/files/npy.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace attnsim;
  Array array;
  try {
    array = NpyView({reinterpret_cast<const char*>(data), size}, "input").to_array();
  } catch (const InputError&) {
    return 0;
  }
  const std::string written = to_npy(array);
  const NpyView again(written, "output");
  if (again.shape() != array.shape || again.size() != array.values.size()) std::abort();
  return 0;
}
