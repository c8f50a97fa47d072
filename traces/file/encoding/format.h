// The constants of the trace file; docs/debugging/trace-format.md describes the layout.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "traces/events/event.h"

namespace attnsim::trace {

inline constexpr std::uint32_t kFormatVersion = 1;
inline constexpr std::string_view kMagic = "\211ATTNSIM";

enum class BlockType : std::uint8_t { kNames, kEvents, kAttachment, kAttachmentPiece, kEnd };

/// The four kinds of entry in a Catalog.
enum class Table : std::uint8_t { kActors, kObjects, kSites, kLabels };

// The writer keeps within these limits, and the reader refuses a file that does not.
inline constexpr std::size_t kMaxBlockBytes = 4 << 20;
inline constexpr std::size_t kMaxExpansion = 128;  ///< A block's content over its stored size; bounds memory.
inline constexpr std::size_t kMaxBlockEvents = 1 << 14;
inline constexpr std::size_t kMaxNames = 1 << 20;
inline constexpr std::size_t kMaxNameBytes = 1024;
inline constexpr std::size_t kMaxLabelBytes = 8192;
inline constexpr std::size_t kMaxAttachments = 1 << 16;
inline constexpr std::uint64_t kMaxAttachedBytes = std::uint64_t{16} << 30;

/// The table that `Event::other` is a key into, if any.
constexpr std::optional<Table> table_of_other(EventKind kind) {
  switch (kind) {
    case EventKind::kTransferBegin: return Table::kObjects;
    case EventKind::kWork:
    case EventKind::kZoneBegin:
    case EventKind::kMark:
    case EventKind::kFinding: return Table::kLabels;
    case EventKind::kSupplier: return Table::kActors;
    default: return std::nullopt;
  }
}

}  // namespace attnsim::trace
