// libFuzzer target: opens a trace, explains its hang and exports it.
#include <algorithm>
#include <cstdlib>
#include <ostream>

#include "traces/export/export.h"
#include "traces/file/encoding/blocks.h"
#include "traces/file/encoding/event_codec.h"
#include "traces/file/encoding/fields.h"
#include "viz/hang_text.h"

namespace attnsim::trace {
namespace {

constexpr std::size_t kScriptedEventBytes = 8;
constexpr std::uint8_t kScriptedEvents = 0x80;

/// Mostly small, so that amounts meet capacities; sometimes at the ends of the range.
std::int64_t scripted_number(std::int8_t byte) {
  if (byte > 120) return INT64_MAX - (INT8_MAX - byte);
  if (byte < -120) return INT64_MIN + (byte - INT8_MIN);
  return byte % 8;
}

/// Eight bytes an event, with few ids: mutation then finds cycles of waits, which it seldom would in columns.
std::string scripted_events(std::string_view script) {
  std::vector<Event> events;
  Cycle cycle = 0;
  for (; script.size() >= kScriptedEventBytes; script.remove_prefix(kScriptedEventBytes)) {
    const auto small = [&](int i) { return static_cast<std::uint8_t>(script[i] & 15); };
    cycle += scripted_number(script[0]);
    events.push_back({cycle, static_cast<EventKind>(small(1)), static_cast<std::uint8_t>(small(2) / 2), small(3) - 1U,
                      small(3) % 4 - 1U, small(4) - 1U, small(5) - 1U, scripted_number(script[6]),
                      scripted_number(script[7])});
  }
  return encode_events(events);
}

/// Frames (type, length, content) records with valid checksums, so that the input reaches the decoders behind them.
std::string framed(std::string_view records) {
  std::string file = file_header();
  BlockEncoder blocks;
  while (records.size() >= 2) {
    const auto type = static_cast<std::uint8_t>(records[0]);
    const std::string_view content = records.substr(2, static_cast<std::uint8_t>(records[1]));
    file += type >= kScriptedEvents ? blocks.encode(BlockType::kEvents, scripted_events(content))
                                    : blocks.encode(static_cast<BlockType>(type % 6), content);
    records.remove_prefix(2 + content.size());
  }
  return file;
}

struct Discard final : std::streambuf {
  int_type overflow(int_type c) override { return traits_type::not_eof(c); }
  std::streamsize xsputn(const char* /*bytes*/, std::streamsize count) override { return count; }
};

/// A trace that opened must give no further error.
void use(const TraceReader& trace) {
  HangAnalyzer analyzer;
  trace.play(analyzer);
  const std::string text = viz::hang_text(analyzer.explain(trace));
  if (std::count(text.begin(), text.end(), '\n') > 30 || text.find('\x1b') != std::string::npos) std::abort();
  Discard discard;
  std::ostream out(&discard);
  export_perfetto(trace, out, 1350);
  export_vcd(trace, out, 1350);
  export_jsonl(trace, out);
}

std::optional<TraceReader> open_input(std::string_view input) {
  try {
    return TraceReader::from_bytes(input.starts_with(kMagic.front()) ? std::string(input) : framed(input));
  } catch (const TraceError&) {
    return std::nullopt;
  }
}

}  // namespace
}  // namespace attnsim::trace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const auto trace = attnsim::trace::open_input({reinterpret_cast<const char*>(data), size}))
    attnsim::trace::use(*trace);
  return 0;
}
