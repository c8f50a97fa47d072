#include "base/files/mapped_part.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "base/error.h"

namespace attnsim {

std::shared_ptr<const std::string_view> mapped_part(const std::string& path, std::uint64_t offset, std::uint64_t size) {
  const auto failure = [&](std::string_view cause) {
    return InputError(fmt::format("cannot read '{}': {}", path, cause));
  };
  std::error_code error;
  const std::uintmax_t whole = std::filesystem::file_size(path, error);
  if (error) throw failure(error.message());
  if (offset > whole || size > whole - offset)
    throw failure(fmt::format("it is cut short, at {} bytes where {} are wanted", whole, offset + size));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw failure(std::strerror(errno));
  const std::uint64_t lead = offset % sysconf(_SC_PAGESIZE);
  void* start =
      mmap(nullptr, lead + size, PROT_READ, MAP_PRIVATE, fileno(file.get()), static_cast<off_t>(offset - lead));
  if (start == MAP_FAILED) throw failure(std::strerror(errno));
  return {new std::string_view(static_cast<const char*>(start) + lead, size), [=](const std::string_view* bytes) {
            munmap(start, lead + size);
            delete bytes;
          }};
}

}  // namespace attnsim
