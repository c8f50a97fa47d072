// Printing
#pragma once

#include "attnsim/core.h"

namespace attnsim {

struct PrintItem {
  attnsim_print_kind kind;
  uint64_t value;
};

struct Printer {
  ATTNSIM_INLINE Printer operator<<(PrintItem item) const {
    ATTNSIM_TRAP3(ATTNSIM_PRINT, item.kind, low_word(item.value), high_word(item.value));
    return {};
  }

  template <typename Value>
  ATTNSIM_INLINE Printer operator<<(Value value) const {
    if constexpr (std::is_convertible_v<Value, const char*>) {
      return *this << PrintItem{ATTNSIM_PRINT_TEXT, reinterpret_cast<uintptr_t>(value)};
    } else if constexpr (std::is_pointer_v<Value>) {
      return *this << reinterpret_cast<uintptr_t>(value);
    } else if constexpr (std::is_floating_point_v<Value>) {
      return *this << PrintItem{ATTNSIM_PRINT_FLOAT, bits_of(static_cast<float>(value))};
    } else if constexpr (std::is_same_v<Value, char>) {
      return *this << PrintItem{ATTNSIM_PRINT_CHAR, static_cast<uint8_t>(value)};
    } else {
      constexpr attnsim_print_kind kKind = std::is_signed_v<Value> ? ATTNSIM_PRINT_SIGNED : ATTNSIM_PRINT_UNSIGNED;
      return *this << PrintItem{kKind, static_cast<uint64_t>(value)};
    }
  }

  template <typename... Values>
  ATTNSIM_INLINE void operator()(const char* format, Values... values) const {
    ATTNSIM_TRAP3(ATTNSIM_PRINT, ATTNSIM_PRINT_FORMAT, format, sizeof...(values));
    static_cast<void>((*this << ... << values));
  }
};

struct PrintIfString {
  ATTNSIM_INLINE void operator,(const char* format) const { Printer()(format); }
};

#ifndef COMPILE_FOR_TRISC
/// This processor's number in DPRINT_DATA0 and DPRINT_DATA1: its NoC for a format, and 0 on BRISC for a statement.
ATTNSIM_INLINE constexpr int printing_mover(const char* arguments) {
#ifdef COMPILE_FOR_BRISC
  return *arguments == '"' ? NOC_INDEX : 0;
#else
  return *arguments == '"' ? NOC_INDEX : 1;
#endif
}
#endif

}  // namespace attnsim

#define DPRINT ::attnsim::Printer()
#define DEVICE_PRINT(...) DPRINT(__VA_ARGS__)
#define ATTNSIM_PRINT_IF(condition, ...) ((condition) ? DPRINT(__VA_ARGS__) : void())
#define DEVICE_PRINT_UNPACK(...) ATTNSIM_PRINT_IF(::attnsim::kOnUnpack, __VA_ARGS__)
#define DEVICE_PRINT_MATH(...) ATTNSIM_PRINT_IF(::attnsim::kOnMath, __VA_ARGS__)
#define DEVICE_PRINT_PACK(...) ATTNSIM_PRINT_IF(::attnsim::kOnPack, __VA_ARGS__)
#ifdef COMPILE_FOR_TRISC
#define DEVICE_PRINT_DATA0(...) ATTNSIM_PRINT_IF(false, __VA_ARGS__)
#define DEVICE_PRINT_DATA1(...) ATTNSIM_PRINT_IF(false, __VA_ARGS__)
#else
#define DEVICE_PRINT_DATA0(...) ATTNSIM_PRINT_IF(NOC_INDEX == 0, __VA_ARGS__)
#define DEVICE_PRINT_DATA1(...) ATTNSIM_PRINT_IF(NOC_INDEX == 1, __VA_ARGS__)
#endif

// DPRINT_MATH and its like took one statement, and now take a format and its values. Both forms work: several
// arguments are a format, and a single one is run, and printed if it is a string.
#ifdef ATTNSIM_EARLIER_TT_METAL
#define ATTNSIM_THREAD_PRINT(condition, ...) \
  if constexpr (condition) {                 \
    __VA_ARGS__;                             \
  }
#else
#define ATTNSIM_FIRST(first, ...) first
#define ATTNSIM_RUN_OR_PRINT(statement) static_cast<void>((::attnsim::PrintIfString(), ({ statement; })))
#define ATTNSIM_THREAD_PRINT(condition, first, ...) \
  ((condition) ? ATTNSIM_FIRST(__VA_OPT__(DPRINT, ) ATTNSIM_RUN_OR_PRINT)(first __VA_OPT__(, ) __VA_ARGS__) : void())
#endif
#define DPRINT_UNPACK(...) UNPACK(ATTNSIM_THREAD_PRINT(true, __VA_ARGS__))
#define DPRINT_MATH(...) MATH(ATTNSIM_THREAD_PRINT(true, __VA_ARGS__))
#define DPRINT_PACK(...) PACK(ATTNSIM_THREAD_PRINT(true, __VA_ARGS__))
#ifdef COMPILE_FOR_TRISC
#define DPRINT_DATA0(...)
#define DPRINT_DATA1(...)
#else
#define DPRINT_DATA0(...) ATTNSIM_THREAD_PRINT(::attnsim::printing_mover(#__VA_ARGS__) == 0, __VA_ARGS__)
#define DPRINT_DATA1(...) ATTNSIM_THREAD_PRINT(::attnsim::printing_mover(#__VA_ARGS__) == 1, __VA_ARGS__)
#endif

ATTNSIM_INLINE attnsim::PrintItem ENDL() { return {ATTNSIM_PRINT_CHAR, '\n'}; }
ATTNSIM_INLINE attnsim::PrintItem HEX() { return {ATTNSIM_PRINT_RADIX, 16}; }
ATTNSIM_INLINE attnsim::PrintItem DEC() { return {ATTNSIM_PRINT_RADIX, 10}; }
ATTNSIM_INLINE attnsim::PrintItem OCT() { return {ATTNSIM_PRINT_RADIX, 8}; }
ATTNSIM_INLINE attnsim::PrintItem SETW(uint32_t width) { return {ATTNSIM_PRINT_WIDTH, width}; }
ATTNSIM_INLINE attnsim::PrintItem SETPRECISION(uint32_t digits) { return {ATTNSIM_PRINT_PRECISION, digits}; }
ATTNSIM_INLINE attnsim::PrintItem BF16(uint16_t bits) { return {ATTNSIM_PRINT_FLOAT, uint32_t{bits} << 16}; }
ATTNSIM_INLINE attnsim::PrintItem F32(float value) { return {ATTNSIM_PRINT_FLOAT, attnsim::bits_of(value)}; }
ATTNSIM_INLINE attnsim::PrintItem U32(uint32_t value) { return {ATTNSIM_PRINT_UNSIGNED, value}; }

namespace attnsim {

/// A line for each page. 16-bit elements are taken as bf16.
template <typename Element>
ATTNSIM_INLINE void print_pages(uint32_t address, uint32_t elements, uint32_t pages, uint32_t first) {
  const auto* next = reinterpret_cast<const volatile Element*>(address) + first * elements;
  for (uint32_t page = first; page < first + pages; ++page) {
    DPRINT << page << ':';
    for (uint32_t i = 0; i < elements; ++i, ++next) {
      if constexpr (sizeof(Element) == 2) {
        DPRINT << ' ' << BF16(*next);
      } else {
        DPRINT << ' ' << *next;
      }
    }
    DPRINT << ENDL();
  }
}

}  // namespace attnsim

namespace tt::data_movement::common {

ATTNSIM_INLINE void print_bf16_pages(uint32_t address, uint32_t elements, uint32_t pages, uint32_t first = 0) {
  attnsim::print_pages<uint16_t>(address, elements, pages, first);
}

ATTNSIM_INLINE void print_f32_pages(uint32_t address, uint32_t elements, uint32_t pages, uint32_t first = 0) {
  attnsim::print_pages<float>(address, elements, pages, first);
}

ATTNSIM_INLINE void print_u8_pages(uint32_t address, uint32_t elements, uint32_t pages, uint32_t first = 0) {
  attnsim::print_pages<uint8_t>(address, elements, pages, first);
}

}  // namespace tt::data_movement::common
