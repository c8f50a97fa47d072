/* Calls into the simulator. C99, so that kernels in either language can use them. */
#pragma once

#include <stdint.h>

#include "attnsim/abi.h"

/* A trap is blamed on a source line through its chain of inlined calls, so no API function may stay out of line. */
#ifdef __cplusplus
#define ATTNSIM_INLINE inline __attribute__((always_inline))
#else
#define ATTNSIM_INLINE static inline __attribute__((always_inline))
#endif

#define ATTNSIM_FIRMWARE ((struct attnsim_firmware*)ATTNSIM_FIRMWARE_BASE)

/* The toolchain recognises this wording, and reports the failure as a gap in the simulator. */
#define ATTNSIM_MODELLED_IF(condition, feature) static_assert(condition, "not modelled: " feature)

/* All arguments are evaluated before any is bound, since evaluating one may clobber the register of another. */
#define ATTNSIM_WORDS(...) const uint32_t attnsim_words[] = {__VA_ARGS__}
#define ATTNSIM_BIND(n) register uint32_t attnsim_a##n __asm__("a" #n) = attnsim_words[n]
#define ATTNSIM_BIND1 ATTNSIM_BIND(0)
#define ATTNSIM_BIND2 \
  ATTNSIM_BIND1;      \
  ATTNSIM_BIND(1)
#define ATTNSIM_BIND3 \
  ATTNSIM_BIND2;      \
  ATTNSIM_BIND(2)
#define ATTNSIM_BIND4 \
  ATTNSIM_BIND3;      \
  ATTNSIM_BIND(3)
#define ATTNSIM_BIND5 \
  ATTNSIM_BIND4;      \
  ATTNSIM_BIND(4)
#define ATTNSIM_BIND6 \
  ATTNSIM_BIND5;      \
  ATTNSIM_BIND(5)
#define ATTNSIM_INPUTS1 "r"(attnsim_a0)
#define ATTNSIM_INPUTS2 ATTNSIM_INPUTS1, "r"(attnsim_a1)
#define ATTNSIM_INPUTS3 ATTNSIM_INPUTS2, "r"(attnsim_a2)
#define ATTNSIM_INPUTS4 ATTNSIM_INPUTS3, "r"(attnsim_a3)
#define ATTNSIM_INPUTS5 ATTNSIM_INPUTS4, "r"(attnsim_a4)
#define ATTNSIM_INPUTS6 ATTNSIM_INPUTS5, "r"(attnsim_a5)
#define ATTNSIM_OPCODE ".insn i 0x0b, 0, x0, x0, %[call]"
#define ATTNSIM_CALL(service, count) [call] "i"((service) | (count) << 8)

#define ATTNSIM_TRAP_WITH(service, count, ...)                                                           \
  __extension__({                                                                                        \
    ATTNSIM_WORDS(__VA_ARGS__);                                                                          \
    ATTNSIM_BIND##count;                                                                                 \
    __asm__ volatile(ATTNSIM_OPCODE : : ATTNSIM_CALL(service, count), ATTNSIM_INPUTS##count : "memory"); \
  })

#define ATTNSIM_ASK_WITH(service, count, ...)                              \
  __extension__({                                                          \
    ATTNSIM_WORDS(__VA_ARGS__);                                            \
    ATTNSIM_BIND##count;                                                   \
    __asm__ volatile(ATTNSIM_OPCODE                                        \
                     : "=r"(attnsim_a0)                                    \
                     : ATTNSIM_CALL(service, count), ATTNSIM_INPUTS##count \
                     : "memory");                                          \
    (uint32_t) attnsim_a0;                                                 \
  })

/* For services that leave a0 alone. */
#define ATTNSIM_TRAP0(service) \
  __extension__({ __asm__ volatile(ATTNSIM_OPCODE : : ATTNSIM_CALL(service, 0) : "memory"); })
#define ATTNSIM_TRAP1(service, a) ATTNSIM_TRAP_WITH(service, 1, (uint32_t)(a))
#define ATTNSIM_TRAP2(service, a, b) ATTNSIM_TRAP_WITH(service, 2, (uint32_t)(a), (uint32_t)(b))
#define ATTNSIM_TRAP3(service, a, b, c) ATTNSIM_TRAP_WITH(service, 3, (uint32_t)(a), (uint32_t)(b), (uint32_t)(c))
#define ATTNSIM_TRAP4(service, a, b, c, d) \
  ATTNSIM_TRAP_WITH(service, 4, (uint32_t)(a), (uint32_t)(b), (uint32_t)(c), (uint32_t)(d))
#define ATTNSIM_TRAP5(service, a, b, c, d, e) \
  ATTNSIM_TRAP_WITH(service, 5, (uint32_t)(a), (uint32_t)(b), (uint32_t)(c), (uint32_t)(d), (uint32_t)(e))
#define ATTNSIM_TRAP6(service, a, b, c, d, e, f)                                                           \
  ATTNSIM_TRAP_WITH(service, 6, (uint32_t)(a), (uint32_t)(b), (uint32_t)(c), (uint32_t)(d), (uint32_t)(e), \
                    (uint32_t)(f))

/* For services that answer in a0. That includes every wait, even when the caller ignores the answer. */
#define ATTNSIM_ASK0(service)                                                                  \
  __extension__({                                                                              \
    register uint32_t attnsim_a0 __asm__("a0");                                                \
    __asm__ volatile(ATTNSIM_OPCODE : "=r"(attnsim_a0) : ATTNSIM_CALL(service, 0) : "memory"); \
    (uint32_t) attnsim_a0;                                                                     \
  })
#define ATTNSIM_ASK1(service, a) ATTNSIM_ASK_WITH(service, 1, (uint32_t)(a))
#define ATTNSIM_ASK2(service, a, b) ATTNSIM_ASK_WITH(service, 2, (uint32_t)(a), (uint32_t)(b))
#define ATTNSIM_ASK3(service, a, b, c) ATTNSIM_ASK_WITH(service, 3, (uint32_t)(a), (uint32_t)(b), (uint32_t)(c))
#define ATTNSIM_ASK4(service, a, b, c, d) \
  ATTNSIM_ASK_WITH(service, 4, (uint32_t)(a), (uint32_t)(b), (uint32_t)(c), (uint32_t)(d))
