// Tiles, formats and buffer numbers
#pragma once

#include "attnsim/core.h"

enum class DataFormat : uint8_t {
  Float32 = 0,
  Float16 = 1,
  Bfp8 = 2,
  Bfp4 = 3,
  Tf32 = 4,
  Float16_b = 5,
  Bfp8_b = 6,
  Bfp4_b = 7,
  Int32 = 8,
  UInt16 = 9,
  Lf8 = 10,
  Bfp2 = 11,
  Int8 = 14,
  Bfp2_b = 15,
  UInt32 = 24,
  UInt8 = 30,
  Invalid = 255
};

namespace tt {

using ::DataFormat;

// clang-format off
enum CBIndex : uint8_t {
  c_0, c_1, c_2, c_3, c_4, c_5, c_6, c_7, c_8, c_9, c_10, c_11, c_12, c_13, c_14, c_15,
  c_16, c_17, c_18, c_19, c_20, c_21, c_22, c_23, c_24, c_25, c_26, c_27, c_28, c_29, c_30, c_31,
  c_32, c_33, c_34, c_35, c_36, c_37, c_38, c_39, c_40, c_41, c_42, c_43, c_44, c_45, c_46, c_47,
  c_48, c_49, c_50, c_51, c_52, c_53, c_54, c_55, c_56, c_57, c_58, c_59, c_60, c_61, c_62, c_63,
};

enum CB : uint8_t {
  c_in0, c_in1, c_in2, c_in3, c_in4, c_in5, c_in6, c_in7,
  dataflow0, dataflow1, dataflow2, dataflow3, dataflow4, dataflow5, dataflow6, dataflow7,
  c_out0, c_out1, c_out2, c_out3, c_out4, c_out5, c_out6, c_out7,
  c_intermed0, c_intermed1, c_intermed2, c_intermed3, c_intermed4, c_intermed5, c_intermed6, c_intermed7,
};
// clang-format on

namespace constants {
inline constexpr uint32_t TILE_HEIGHT = 32;
inline constexpr uint32_t TILE_WIDTH = 32;
inline constexpr uint32_t TILE_HW = TILE_HEIGHT * TILE_WIDTH;
inline constexpr uint32_t FACE_HEIGHT = 16;
inline constexpr uint32_t FACE_WIDTH = 16;
inline constexpr uint32_t FACE_HW = FACE_HEIGHT * FACE_WIDTH;
}  // namespace constants

}  // namespace tt

namespace attnsim {

/// Block formats add one exponent byte for every 16 values.
ATTNSIM_INLINE constexpr uint32_t stored_bytes(::DataFormat format, uint32_t values) {
  switch (format) {
    case ::DataFormat::Float32:
    case ::DataFormat::Tf32:
    case ::DataFormat::Int32:
    case ::DataFormat::UInt32: return 4 * values;
    case ::DataFormat::Float16:
    case ::DataFormat::Float16_b:
    case ::DataFormat::UInt16: return 2 * values;
    case ::DataFormat::Bfp8:
    case ::DataFormat::Bfp8_b: return values + values / 16;
    case ::DataFormat::Bfp4:
    case ::DataFormat::Bfp4_b: return values / 2 + values / 16;
    case ::DataFormat::Bfp2:
    case ::DataFormat::Bfp2_b: return values / 4 + values / 16;
    default: return values;
  }
}

// A built-in kernel is one binary for every shape, so it learns its formats when it runs.
#ifdef ATTNSIM_BUILTIN
#define ATTNSIM_FORMAT_QUERY ATTNSIM_INLINE
ATTNSIM_INLINE const attnsim_cb_record& tile_of(uint32_t cb) { return ATTNSIM_FIRMWARE->cb[cb]; }
#else
#define ATTNSIM_FORMAT_QUERY ATTNSIM_INLINE constexpr
struct BufferTile {
  uint16_t tile_bytes;
  uint8_t data_format;
  uint8_t tile_rows;
};
inline constexpr BufferTile kBufferTiles[ATTNSIM_MAX_CBS] = {ATTNSIM_BUFFER_TILES};
ATTNSIM_INLINE constexpr const BufferTile& tile_of(uint32_t cb) { return kBufferTiles[cb]; }
#endif

}  // namespace attnsim

ATTNSIM_FORMAT_QUERY uint32_t get_tile_size(uint32_t cb) { return attnsim::tile_of(cb).tile_bytes; }
ATTNSIM_FORMAT_QUERY uint32_t get_tile_hw(uint32_t cb) {
  return attnsim::tile_of(cb).tile_rows * tt::constants::TILE_WIDTH;
}
ATTNSIM_FORMAT_QUERY uint32_t get_tile_num_faces(uint32_t cb) { return get_tile_hw(cb) / tt::constants::FACE_HW; }
ATTNSIM_FORMAT_QUERY DataFormat get_dataformat(uint32_t cb) {
  return static_cast<DataFormat>(attnsim::tile_of(cb).data_format);
}
