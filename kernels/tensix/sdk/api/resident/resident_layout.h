/* The words that the host and the resident kernels share: the control block, the descriptor ring and the attention
 * parameters. The names are those that Foundry's reader uses; the layout and the values are attnsim's own. */
#pragma once

/* Run-time arguments, the same on all five processors. */
enum { kArgControl, kArgRing, kArgRingSlots, kArgIdleCycles };

/* Words of the control block. Each has one writer while the kernels run. */
enum {
  kFieldMagic,          /* host */
  kFieldHead,           /* host: descriptors submitted */
  kFieldStop,           /* host, or the reader when it refuses: abandon every wait */
  kFieldTail,           /* reader: descriptors read */
  kFieldComputed,       /* unpack thread: descriptors computed */
  kFieldCompletedCount, /* writer: descriptors that every processor is done with */
  kFieldState,          /* reader */
  kFieldError,          /* reader */
  kFieldLastOpcode,     /* reader */
  kFieldEarlierError,   /* host: the error before the last resume */
  kFieldStatus = 16,    /* a state and an opcode each for the reader, the writer and the unpack thread */
  kControlWords = 32
};
enum { kQueueMagic = 0x51545441 };

enum { kStateBoot = 1, kStateIdle, kStateExec, kStateCbReserveBack, kStateExit };
enum { kErrNone, kErrBadControl, kErrBadOpcode, kErrBadParameters, kErrStopped, kErrIdleTimeout };
enum { kOpNop = 1, kOpStop, kOpAttention };

/* Words of a descriptor. */
enum { kDescOpcode, kDescParameters = 4, kDescriptorWords = 32 };

/* Parameters of kOpAttention. A coordinate word is x | y << 16. */
enum {
  kAttnQCoord,
  kAttnQBase,
  kAttnKCoord,
  kAttnKBase,
  kAttnVCoord,
  kAttnVBase,
  kAttnConstCoord,
  kAttnConstBase,
  kAttnOutCoord,
  kAttnOutBase,
  kAttnQRows,
  kAttnDimTiles,
  kAttnBlockTiles,
  kAttnBlocks,
  kAttnKvPositions,
  kAttnQueryRow,
  kAttnPositions,
  kAttnFlags,
  kAttnPageTiles, /* position tiles in a page of the cache; 0 if it is contiguous */
  kAttnTableBase, /* the page table, beside the constants */
  kAttnReserved   /* with kAttnFlagRows, the address of a tile that replaces the tail mask */
};
enum { kAttnFlagChunk = 1, kAttnFlagCausal = 2, kAttnFlagRows = 4, kAttnFlagReadByTile = 8 };

/* Tiles of the constants in DRAM. Tail mask n keeps n columns, or all for n = 0; the mask after them keeps none. */
enum {
  kAttnConstScalerTile,
  kAttnConstScaleTile,
  kAttnConstTailTiles,
  kAttnConstMaskTile = kAttnConstTailTiles + 32,
  kAttnConstCausalTile,
  kAttnConstTiles
};

/* Pages of the constants' circular buffer. */
enum { kAttnCbConstScaler, kAttnCbConstScale, kAttnCbConstTailMask, kAttnCbConstDeadMask, kAttnCbConstPages };

/* The circular buffers that a residency is staged with. */
enum {
  kAttnCbQ = 0,
  kAttnCbK = 1,
  kAttnCbV = 2,
  kAttnCbConst = 3,
  kAttnCbPageTable = 12,
  kAttnCbQStage = 13,
  kAttnCbOut = 16,
  kAttnCbScaledQ = 24,
  kAttnCbScores,
  kAttnCbWeights,
  kAttnCbMaximum,
  kAttnCbCorrection,
  kAttnCbSum,
  kAttnCbPartial,
  kAttnCbTotal
};

enum { kWaitPlain, kWaitStoppable, kWaitBounded };
