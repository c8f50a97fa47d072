// The run in samples/version1.trace: every kind of event, ending in a hang. Changing it means changing that file.
#pragma once

#include "tests/traces/scripted_run.h"

namespace attnsim::trace {

inline ScriptedRun sample_run() {
  ScriptedRun run;
  const ActorId reader = run.add_actor("0,0", "ncrisc");
  const ActorId writer = run.add_actor("0,0", "brisc");
  const ActorId math = run.add_actor("1,0", "math", ActorKind::kEngine);
  const ObjectId data = run.add_buffer("0,0", "my \"k\" $end \xff", 2);
  const ObjectId ready = run.add_object("1,0", "semaphore 0");
  const ObjectId dram = run.add_object("", "DRAM bank 3", ObjectKind::kMemory);
  const ObjectId l1 = run.add_object("0,0", "L1", ObjectKind::kMemory);
  const ObjectId reads = run.add_object("0,0", "reads", ObjectKind::kCounter);
  const SiteId read = run.add_site("reader.cpp:7", "noc_async_read(from, to, 2048);");

  run.then({.kind = EventKind::kStart, .actor = reader});
  run.then({.kind = EventKind::kZoneBegin, .actor = reader, .other = run.add_label("load")});
  run.then({0, EventKind::kTransferBegin, 0, reader, read, dram, l1, 2048, 1});
  run.then({0, EventKind::kWaitBegin, static_cast<std::uint8_t>(WaitKind::kBarrier), reader, read, reads, kNone, 1, 0});
  run.then({.kind = EventKind::kTransferEnd, .actor = reader, .value = 1});
  run.then({.kind = EventKind::kWaitEnd, .actor = reader});
  run.push(reader, "reader.cpp:9", data, 1, 1);
  run.then({.kind = EventKind::kZoneEnd, .actor = reader});
  run.then({.kind = EventKind::kWork, .actor = math, .other = run.add_label("matmul"), .amount = 16});
  run.signal(reader, "reader.cpp:10", ready, SignalKind::kAdd, 5, 5);
  run.pop(writer, "writer.cpp:5", data, 2, -1);
  run.then({.kind = EventKind::kFinding, .actor = writer, .other = run.add_label("popped too much")});
  run.then({.kind = EventKind::kMark, .actor = reader, .other = run.add_label("pages"), .value = 42});
  run.finish(reader);
  run.stick(writer, "writer.cpp:4", WaitKind::kData, data, 1, -1, {reader});
  return run;
}

}  // namespace attnsim::trace
