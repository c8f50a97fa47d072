// Arguments
#pragma once

#include "attnsim/core.h"

#ifndef KERNEL_COMPILE_TIME_ARGS
#define KERNEL_COMPILE_TIME_ARGS
#endif
#ifndef KERNEL_COMPILE_TIME_ARG_MAP
#define KERNEL_COMPILE_TIME_ARG_MAP
#endif

namespace attnsim {

template <uint32_t... kWords>
struct WordList {
  static constexpr uint32_t kValues[sizeof...(kWords) + 1] = {kWords..., 0};

  ATTNSIM_INLINE constexpr std::size_t size() const { return sizeof...(kWords); }
  ATTNSIM_INLINE constexpr uint32_t operator[](std::size_t index) const { return kValues[index]; }
};

struct NamedWord {
  const char* name;
  uint32_t value;
};
inline constexpr NamedWord kNamedArguments[] = {{"", 0}, KERNEL_COMPILE_TIME_ARG_MAP};

/// This function is never defined, so looking up an unknown name fails the build with its name as the message.
uint32_t no_compile_time_argument_has_this_name();

template <typename Value>
ATTNSIM_INLINE Value argument_at(uint32_t address) {
  static_assert(sizeof(Value) == 4, "a run-time argument is four bytes wide");
  return *reinterpret_cast<Value*>(address);
}

}  // namespace attnsim

inline constexpr attnsim::WordList<KERNEL_COMPILE_TIME_ARGS> kernel_compile_time_args;

template <uint32_t kIndex>
ATTNSIM_INLINE constexpr uint32_t get_ct_arg() {
  static_assert(kIndex < kernel_compile_time_args.size(), "the kernel was given too few compile_args");
  return kernel_compile_time_args[std::min<std::size_t>(kIndex, kernel_compile_time_args.size())];
}
#define get_compile_time_arg_val(index) get_ct_arg<(index)>()

ATTNSIM_INLINE constexpr uint32_t get_named_compile_time_arg_val(const char* name) {
  for (const attnsim::NamedWord& argument : attnsim::kNamedArguments) {
    if (__builtin_strcmp(argument.name, name) == 0) return argument.value;
  }
  return attnsim::no_compile_time_argument_has_this_name();
}

ATTNSIM_INLINE uint32_t get_arg_addr(int index) { return ATTNSIM_FIRMWARE->arguments + 4 * index; }
ATTNSIM_INLINE uint32_t get_common_arg_addr(int index) { return ATTNSIM_FIRMWARE->common_arguments + 4 * index; }

template <typename Value>
ATTNSIM_INLINE Value get_arg_val(int index) {
  return attnsim::argument_at<Value>(get_arg_addr(index));
}

template <typename Value>
ATTNSIM_INLINE Value get_common_arg_val(int index) {
  return attnsim::argument_at<Value>(get_common_arg_addr(index));
}
