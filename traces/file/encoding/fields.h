// The numbers and strings inside a block.
#pragma once

#include <cstdint>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>
#include <string>
#include <string_view>

#include "traces/file/trace_error.h"

namespace attnsim::trace {

/// Thrown by the decoders; TraceReader adds the file's name and the place.
class Corruption : public TraceError {
 public:
  using TraceError::TraceError;
};

inline void append_number(std::string& bytes, std::uint64_t number) { protozero::add_varint_to_buffer(&bytes, number); }

inline void append_text(std::string& bytes, std::string_view text) {
  append_number(bytes, text.size());
  bytes += text;
}

/// Takes fields from the front of some bytes. Throws Corruption on one that is malformed or above its limit.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes = {}) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool at_end() const { return next_ == end_; }

  std::uint64_t number(std::uint64_t limit = UINT64_MAX) {
    std::uint64_t value = 0;
    try {
      value = protozero::decode_varint(&next_, end_);
    } catch (const protozero::exception&) {
      throw Corruption("a number is malformed");
    }
    if (value > limit) throw Corruption("a number is above its limit");
    return value;
  }

  std::string_view text(std::size_t max_bytes) {
    const std::size_t size = number(max_bytes);
    if (size > static_cast<std::size_t>(end_ - next_)) throw Corruption("a string runs past its block");
    next_ += size;
    return {next_ - size, size};
  }

 private:
  const char* next_;
  const char* end_;
};

}  // namespace attnsim::trace
