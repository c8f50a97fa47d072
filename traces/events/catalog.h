// The names behind the numbers in events.
#pragma once

#include <string>

#include "traces/events/event.h"

namespace attnsim::trace {

enum class ActorKind : std::uint8_t { kProcessor, kEngine, kHost };

/// Something that runs in order: a RISC-V processor, an engine, a warp group, the host.
struct Actor {
  ActorKind kind = ActorKind::kProcessor;
  std::string core;  ///< "0,0"; empty for the host.
  std::string name;  ///< "ncrisc"
};

enum class ObjectKind : std::uint8_t { kBuffer, kWord, kCounter, kMemory, kResource };

/// Something that is waited for, signalled or copied between.
struct Object {
  ObjectKind kind = ObjectKind::kBuffer;
  std::string core;           ///< Empty if it belongs to no core.
  std::string name;           ///< A buffer's bare name ("data"); else a phrase ("semaphore 0", "DRAM bank 3").
  std::int64_t capacity = 0;  ///< Pages of a buffer.
};

/// A place in the user's kernel.
struct Site {
  std::string source;  ///< "reader.cpp:12"; empty if unknown.
  std::string text;    ///< That line of the file.
};

/// Names every id of the events emitted so far. Look-ups may be slow, so sinks make them once or at the end.
class Catalog {
 public:
  virtual ~Catalog() = default;
  virtual Actor actor(ActorId id) const = 0;
  virtual Object object(ObjectId id) const = 0;
  virtual Site site(SiteId id) const = 0;
  virtual std::string label(LabelId id) const = 0;
};

}  // namespace attnsim::trace
