// What the host and the device code of a layer's stages agree on. The host gives each core a list of jobs. For a job
// the reader fetches runs of tiles, the stage's compute kernel makes a block of tiles, and the writer stores rows of
// them.
#pragma once

#include <array>
#include <cstdint>

namespace layer {

using std::uint32_t;

/// The circular buffers. The reader fills the first kInputs.
enum Cb : uint32_t { kFirst, kSecond, kThird, kFourth, kOut, kScratch, kScale, kTeamScale, kPartial, kPartials };
constexpr uint32_t kInputs = kOut;

/// Tiles in a section of a 32-bit Dst.
constexpr uint32_t kSectionTiles = 4;

/// A tile is stored as lines of 16 values. A row is two lines, a face apart.
constexpr uint32_t kLinesInFace = 16;
constexpr uint32_t kLinesInTile = 4 * kLinesInFace;
constexpr uint32_t first_line_of(uint32_t row) { return row / kLinesInFace * 2 * kLinesInFace + row % kLinesInFace; }

/// An interleaved buffer.
struct Operand {
  uint32_t address;
  uint32_t page_bytes;
  uint32_t in_l1;
  uint32_t across;  ///< Pages from one row of a Fetch to the next.
};

/// The common arguments of all three kernels. The Operands follow.
struct Stage {
  std::array<uint32_t, kInputs> input_pages;  ///< What each fetch pushes, however many tiles it reads.
  std::array<uint32_t, 4> parameters;         ///< One of the structs at the end of this file.
};

/// A core's own arguments.
struct JobList {
  uint32_t address;
  uint32_t jobs;
  uint32_t channel = 1;  ///< The virtual channel of its read requests.
};

/// `rows` runs of `count` pages of an operand.
struct Fetch {
  uint32_t operand;
  uint32_t first;
  uint32_t count;
  uint32_t rows = 1;
  uint32_t stride = 0;  ///< From one step of the job to the next; 0 if all steps use the same pages.
};

/// Sends some rows from each tile in one row of the job's block to consecutive tiles of an operand.
struct Store {
  uint32_t tile;
  std::uint16_t operand;
  std::uint16_t block_row;
  std::uint8_t source_line;
  std::uint8_t target_line;
  std::uint16_t lines;  ///< Within one face, or kLinesInTile for whole tiles.
};

/// Its Stores follow it in the list.
struct Job {
  std::array<Fetch, kInputs> inputs;
  uint32_t first_fetches;  ///< A bit for each input that the first step fetches. The others stay from the job before.
  uint32_t later_fetches;
  uint32_t steps;
  uint32_t rows;  ///< Of its block of the result, in tiles.
  uint32_t columns;
  uint32_t stores;
};

struct NormParameters {
  float inverse_width;
  float epsilon;
  uint32_t members;  ///< Cores that share a row.
};

/// In a norm whose rows are shared, this follows a core's JobList, and the nodes of its team follow this.
struct NormMember {
  uint32_t index;  ///< The first member leads.
};

enum NormSemaphore : uint32_t { kSquaresArrived, kScaleArrived, kNormSemaphores };

enum class Elementwise : uint32_t {
  kAdd,           ///< (first + second) x factor
  kSiluGate,      ///< second x silu(first)
  kSigmoidGate,   ///< second x sigmoid(first)
  kLogisticGate,  ///< second x first x sigmoid(factor x first + cubic x first^3)
  kClampedGate,   ///< The same, with first at most `limit`, and second within +-`limit` and then one more
};

struct ElementwiseParameters {
  Elementwise function;
  float factor = 1;
  float cubic = 0;
  float limit = 0;
};

struct RouteParameters {
  uint32_t is_softmax;
  uint32_t divides;  ///< By the sum of the scores that kThird marks.
  uint32_t expert_tiles;
  float scale;
};

struct ProductParameters {
  uint32_t depth;  ///< Of a block of the weights, in tiles.
  uint32_t width;
  uint32_t input_tiles;  ///< Across what one fetch brings of the input: `depth`, or all that a job needs.
  uint32_t has_bias;
};

struct AppendParameters {
  uint32_t exponent_bytes;  ///< At the start of a tile of the cache; 0 in bf16.
};

}  // namespace layer
