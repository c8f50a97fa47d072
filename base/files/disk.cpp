#include "base/files/disk.h"

#include <cstdlib>

#include "base/error.h"

namespace attnsim {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  std::string name = fs::absolute(parent / "attnsim-XXXXXX").string();
  if (error || mkdtemp(name.data()) == nullptr) {
    throw InputError("cannot create a temporary folder for the compiler; set TMPDIR to a folder that can be written");
  }
  path_ = fs::canonical(name);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace attnsim
