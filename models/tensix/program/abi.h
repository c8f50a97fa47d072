/* The contract between device code and the Tensix model: the address map, the firmware block and the traps.
 * C99, because the device headers include it too. Traces store binaries built against it, so append only. */
#pragma once

// NOLINTBEGIN(modernize-*): this header is C.
#include <stdint.h>

#define ATTNSIM_ZEROS_BASE 0x1000u
#define ATTNSIM_ZEROS_BYTES 512u
#define ATTNSIM_SEMAPHORE_BASE 0x2000u
#define ATTNSIM_SEMAPHORE_STRIDE 16u
#define ATTNSIM_SEMAPHORES 16u
#define ATTNSIM_ARGUMENTS_BASE 0x3000u

/* Each processor has its own firmware block, with its private RAM right behind. Code is shared and read-only. */
#define ATTNSIM_FIRMWARE_BASE 0xFFAFF000u
#define ATTNSIM_PRIVATE_BASE 0xFFB00000u
#define ATTNSIM_CODE_BASE 0xFFC00000u

#define ATTNSIM_MAX_CBS 64u
#define ATTNSIM_MAX_BANKS 256u
#define ATTNSIM_NOC_LOCAL_BITS 36u
#define ATTNSIM_NOC_NODE_BITS 6u

/* One processor's private view of a circular buffer: in bytes on the data movers, in 16-byte words on the TRISCs. */
struct attnsim_cb_record {
  uint32_t fifo_size;
  uint32_t fifo_limit;
  uint32_t fifo_page_size;
  uint32_t fifo_num_pages;
  uint32_t fifo_rd_ptr;
  uint32_t fifo_wr_ptr;
  uint32_t fifo_wr_tile_ptr;
  uint16_t tile_bytes;
  uint8_t data_format;
  uint8_t tile_rows;
};

struct attnsim_firmware {
  struct attnsim_cb_record cb[ATTNSIM_MAX_CBS];
  uint32_t arguments;
  uint32_t common_arguments;
  uint8_t noc_x[2];
  uint8_t noc_y[2];
  uint8_t logical_x;
  uint8_t logical_y;
  uint8_t first_worker_x;
  uint8_t first_worker_y;
  uint32_t dram_banks;
  uint32_t dram_reciprocal; /* 2^32 / banks, rounded down and saturated: pages find their bank without a divide */
  uint32_t dram_alignment;
  uint32_t l1_banks;
  uint32_t l1_reciprocal;
  uint16_t dram_node[2][32]; /* x | y << 6, for each NoC */
  uint16_t l1_node[ATTNSIM_MAX_BANKS];
};

/* A trap is a custom-0 instruction whose immediate is `service | argument count << 8`. Arguments are in a0 onwards
 * and the result is in a0. */
enum attnsim_service {
  ATTNSIM_EXIT,
  ATTNSIM_ASSERT_FAILED,
  ATTNSIM_PRINT,      /* attnsim_print_kind, low word, high word */
  ATTNSIM_ZONE_BEGIN, /* name */
  ATTNSIM_ZONE_END,
  ATTNSIM_MARK, /* name, low word, high word */
  ATTNSIM_CYCLES,
  ATTNSIM_DELAY,      /* cycles */
  ATTNSIM_PAGE_BYTES, /* whether in DRAM, base: the aligned page size of the interleaved buffer there, or 0 */

  /* The waits take (cb, pages), or (cb, pages, stop word, cycles) to give up when the word is set or after the
   * cycles, unless that is 0. They return whether the pages came. */
  ATTNSIM_CB_RESERVE = 16,
  ATTNSIM_CB_WAIT,
  ATTNSIM_CB_PUSH,
  ATTNSIM_CB_POP,
  ATTNSIM_CB_CAN_RESERVE,
  ATTNSIM_CB_CAN_WAIT,

  /* (address, value), and optionally a stop word and cycles as above. */
  ATTNSIM_WAIT_EQUAL = 24,
  ATTNSIM_WAIT_AT_LEAST,
  ATTNSIM_WAIT_CHANGE,

  /* All take attnsim_noc_flags first, then a NoC address as two words. */
  ATTNSIM_NOC_READ = 32, /* ..., local address, bytes */
  ATTNSIM_NOC_WRITE,     /* ..., local address, bytes */
  ATTNSIM_NOC_MULTICAST, /* ..., local address, bytes, receivers */
  ATTNSIM_NOC_ATOMIC,    /* ..., increment */
  ATTNSIM_NOC_INLINE,    /* ..., value, byte enables */
  ATTNSIM_NOC_SET_STATE, /* ..., bytes or value, the service to be used with it, byte enables */
  ATTNSIM_NOC_SET_TAG,   /* flags, the service to be tagged */
  ATTNSIM_NOC_BARRIER,   /* flags, attnsim_barrier */
  ATTNSIM_NOC_IS_DONE,   /* flags, attnsim_barrier */

  ATTNSIM_SET_MODE = 48, /* attnsim_mode, attnsim_op_flags */
  ATTNSIM_SET_FORMAT,    /* attnsim_format_port, cb, the cb before or ATTNSIM_NO_CB */
  ATTNSIM_COPY,          /* attnsim_op_flags, cb, tile, Dst slot */
  ATTNSIM_ELEMENTWISE,   /* attnsim_op_flags, cb, cb, tile, tile, Dst slot */
  ATTNSIM_MATMUL,        /* columns | rows << 8 | left stride << 16, cb, cb, tile, tile, Dst slot */
  ATTNSIM_REDUCE,        /* attnsim_op_flags, cb, scaler cb, tile, scaler tile, Dst slot */
  ATTNSIM_TILIZE,        /* tiles across, cb, tile, Dst slot */
  ATTNSIM_VECTOR_INIT,   /* function | attnsim_vector_flags, scale */
  ATTNSIM_VECTOR,        /* function | attnsim_vector_flags, slot, second slot, result slot, parameter, threshold */
  ATTNSIM_DST_ACQUIRE,
  ATTNSIM_DST_COMMIT,
  ATTNSIM_DST_WAIT,
  ATTNSIM_DST_RELEASE,
  ATTNSIM_PACK,          /* Dst slot, cb, tile or ATTNSIM_NEXT_TILE */
  ATTNSIM_PACK_ROWS,     /* Dst slot, cb, tile, tiles across; a fifth argument if the packer does the untilizing */
  ATTNSIM_SET_PACKER,    /* attnsim_packer_option, value */
  ATTNSIM_MAILBOX_WRITE, /* the receiving TRISC, value */
  ATTNSIM_MAILBOX_READ   /* the sending TRISC */
};

/* The immediate's sign, on an ATTNSIM_SET_FORMAT of a full init, which also ends any tilizing or untilizing. */
#define ATTNSIM_FULL_INIT (-2048)
/* The same bit, on a write or multicast of a semaphore. Those have command registers of their own, so a write's state
 * outlasts them. As a flag it would cost an instruction. */
#define ATTNSIM_KEEPS_STATE ATTNSIM_FULL_INIT

enum attnsim_print_kind {
  ATTNSIM_PRINT_TEXT,
  ATTNSIM_PRINT_CHAR,
  ATTNSIM_PRINT_SIGNED,
  ATTNSIM_PRINT_UNSIGNED,
  ATTNSIM_PRINT_FLOAT,
  ATTNSIM_PRINT_RADIX,
  ATTNSIM_PRINT_WIDTH,
  ATTNSIM_PRINT_PRECISION,
  ATTNSIM_PRINT_FORMAT /* format, count: so many values follow, for its fields */
};

enum attnsim_noc_flags {
  ATTNSIM_NOC_1 = 1,
  ATTNSIM_NOC_CHANNEL_SHIFT = 1, /* three bits */
  ATTNSIM_NOC_TAG_SHIFT = 4,     /* four bits */
  ATTNSIM_NOC_TAGGED = 1 << 8,
  ATTNSIM_NOC_POSTED = 1 << 9,
  ATTNSIM_NOC_LINKED = 1 << 10,
  ATTNSIM_NOC_LOOPBACK = 1 << 11,
  ATTNSIM_NOC_ONE_PACKET = 1 << 12,
  /* These take that part of the request from the last ATTNSIM_NOC_SET_STATE. */
  ATTNSIM_NOC_STATE_NODE = 1 << 13,
  ATTNSIM_NOC_STATE_ADDRESS = 1 << 14,
  ATTNSIM_NOC_STATE_OPERAND = 1 << 15
};

enum attnsim_barrier {
  ATTNSIM_READS_LANDED,
  ATTNSIM_WRITES_SENT,
  ATTNSIM_WRITES_ACKED,
  ATTNSIM_ATOMICS_ACKED,
  ATTNSIM_POSTED_SENT
};

enum attnsim_mode {
  ATTNSIM_MODE_NONE,
  ATTNSIM_MODE_COPY,
  ATTNSIM_MODE_ELEMENTWISE,
  ATTNSIM_MODE_MATMUL,
  ATTNSIM_MODE_REDUCE,
  ATTNSIM_MODE_TILIZE
};

enum attnsim_op_flags {
  ATTNSIM_OP_ADD = 0, /* also a reduction's sum */
  ATTNSIM_OP_SUBTRACT = 1,
  ATTNSIM_OP_MAX = 1,
  ATTNSIM_OP_MULTIPLY = 2,
  ATTNSIM_OP_MASK = 3,
  ATTNSIM_OP_AXIS_SHIFT = 2, /* two bits: the broadcast (none, column, row, scalar) or axis (row, column, scalar) */
  ATTNSIM_OP_TRANSPOSE = 1 << 4,
  ATTNSIM_OP_ACCUMULATE = 1 << 5,
  ATTNSIM_OP_WHOLE_SRC_A = 1 << 6,  /* multiply at HiFi2 or better, whatever the kernel's fidelity */
  ATTNSIM_OP_BLOCK = 1 << 7,        /* a tile of a block reduction, which folds the faces only once for a whole row */
  ATTNSIM_OP_NEEDS_UNINIT = 1 << 8, /* the mode rearranges the unpacker, until ATTNSIM_MODE_NONE or a full init */
  ATTNSIM_OP_SWAP_FACES = 1 << 9,   /* the faces are transposed, but not the values within them */
  ATTNSIM_OP_NO_COPY = 1 << 10, /* on the init of a transposition; stored binaries also transpose in a copy's init */
  ATTNSIM_OP_WIDTH_SHIFT = 16   /* the tiles across that a tilize is set up for, if not 0 */
};

enum attnsim_vector_flags {
  ATTNSIM_VECTOR_FUNCTION_MASK = 0xFF,
  ATTNSIM_VECTOR_APPROXIMATE = 1 << 8,
  ATTNSIM_VECTOR_FAST = 1 << 9,        /* with APPROXIMATE: the exp that takes its scale from the init call */
  ATTNSIM_VECTOR_POLYNOMIAL = 1 << 10, /* the resident kernel's accurate exp */
  ATTNSIM_VECTOR_TOP_FACES = 1 << 11,
  ATTNSIM_VECTOR_LEFT_FACES = 1 << 12,
  ATTNSIM_VECTOR_FIRST_COLUMN = 1 << 13, /* with LEFT_FACES: visits only the vectors that hold column 0 */
  ATTNSIM_VECTOR_COLUMN_EXP = 1 << 14    /* the library's exp for a single column */
};

enum attnsim_format_port { ATTNSIM_SRC_A, ATTNSIM_SRC_B, ATTNSIM_PACKER };
enum attnsim_packer_option { ATTNSIM_PACKER_ACCUMULATE, ATTNSIM_PACKER_REDUCE_MASK, ATTNSIM_PACKER_UNTILIZE };

#define ATTNSIM_NO_CB 0xFFFFFFFFu
#define ATTNSIM_NEXT_TILE 0xFFFFFFFFu
// NOLINTEND(modernize-*)
