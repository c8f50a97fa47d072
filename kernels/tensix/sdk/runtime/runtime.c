/* Starts a kernel, and gives it the few library functions that compilers assume. */
#include <stddef.h>

#include "attnsim/trap.h"

typedef void (*Constructor)(void);
extern const Constructor __init_array_start[];
extern const Constructor __init_array_end[];
void kernel_main(void);

/* The loader has set the stack pointer and the globals. */
__attribute__((section(".entry"), noreturn)) void _start(void) {
  for (const Constructor* next = __init_array_start; next != __init_array_end; ++next) (*next)();
  kernel_main();
  ATTNSIM_TRAP0(ATTNSIM_EXIT);
  __builtin_unreachable();
}

void* memcpy(void* target, const void* source, size_t bytes) {
  uint8_t* to = target;
  const uint8_t* from = source;
  if (((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
    for (; bytes >= 4; bytes -= 4, to += 4, from += 4) *(uint32_t*)to = *(const uint32_t*)from;
  }
  for (; bytes > 0; --bytes) *to++ = *from++;
  return target;
}

void* memmove(void* target, const void* source, size_t bytes) {
  if ((uintptr_t)target - (uintptr_t)source >= bytes) return memcpy(target, source, bytes);
  while (bytes-- > 0) ((uint8_t*)target)[bytes] = ((const uint8_t*)source)[bytes];
  return target;
}

void* memset(void* target, int value, size_t bytes) {
  uint8_t* to = target;
  if ((uintptr_t)to % 4 == 0) {
    for (; bytes >= 4; bytes -= 4, to += 4) *(uint32_t*)to = (uint8_t)value * 0x01010101U;
  }
  for (; bytes > 0; --bytes) *to++ = (uint8_t)value;
  return target;
}

int memcmp(const void* left, const void* right, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) {
    const int difference = ((const uint8_t*)left)[i] - ((const uint8_t*)right)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}

int strcmp(const char* left, const char* right) { return memcmp(left, right, strlen(left) + 1); }

__attribute__((noreturn)) void abort(void) {
  for (;;) ATTNSIM_TRAP0(ATTNSIM_ASSERT_FAILED);
}

/* Nothing runs after a kernel, so no destructor is kept. */
int atexit(Constructor destructor) {
  (void)destructor;
  return 0;
}
