#include "traces/file/encoding/event_codec.h"

#include "traces/file/encoding/fields.h"
#include "traces/file/encoding/format.h"

namespace attnsim::trace {
namespace {

constexpr std::size_t kColumns = 9;
static_assert(kMaxBlockEvents * kColumns * protozero::max_varint_length < kMaxBlockBytes);

void for_each_id_field(auto visit) {
  visit(&Event::actor);
  visit(&Event::site);
  visit(&Event::object);
  visit(&Event::other);
}

/// Transfer ids count up through a run, so they are stored as steps, like cycles.
bool value_is_transfer_id(const Event& event) {
  return event.kind == EventKind::kTransferBegin || event.kind == EventKind::kTransferEnd;
}

std::uint64_t step_to(std::uint64_t next, std::uint64_t& previous) {
  const auto step = static_cast<std::int64_t>(next - previous);
  previous = next;
  return protozero::encode_zigzag64(step);
}

std::uint64_t take_step(std::uint64_t step, std::uint64_t& previous) {
  return previous += protozero::decode_zigzag64(step);
}

/// Writes a varint and returns its end; may touch one byte more. Whether a field takes one byte or two is
/// unpredictable, so that choice has no branch.
char* put_number(char* out, std::uint64_t number) {
  for (; number >= 1U << 14U; number >>= 7U) *out++ = static_cast<char>(number | 0x80U);
  const unsigned second_byte = number >= 0x80 ? 1 : 0;
  out[0] = static_cast<char>(number | second_byte << 7U);
  out[1] = static_cast<char>(number >> 7U);
  return out + 1 + second_byte;
}

}  // namespace

std::string encode_events(std::span<const Event> events) {
  std::string content;
  append_number(content, events.size());
  std::string scratch(events.size() * protozero::max_varint_length + 1, '\0');
  const auto add_column = [&](auto number_of) {
    char* end = scratch.data();
    for (const Event& event : events) end = put_number(end, number_of(event));
    append_text(content, {scratch.data(), end});
  };

  add_column([last = std::uint64_t{0}](const Event& event) mutable { return step_to(event.cycle, last); });
  add_column([](const Event& event) { return static_cast<std::uint8_t>(event.kind); });
  add_column([](const Event& event) { return event.detail; });
  // Adding one wraps kNone round to zero, which takes one byte.
  for_each_id_field([&](auto field) { add_column([field](const Event& event) { return event.*field + 1U; }); });
  add_column([](const Event& event) { return protozero::encode_zigzag64(event.amount); });
  add_column([last = std::uint64_t{0}](const Event& event) mutable {
    const std::uint64_t if_transfer = -static_cast<std::uint64_t>(value_is_transfer_id(event));
    const std::uint64_t stored = event.value - (last & if_transfer);
    last += stored & if_transfer;
    return protozero::encode_zigzag64(static_cast<std::int64_t>(stored));
  });
  return content;
}

void decode_events(std::string_view content, std::vector<Event>& events) {
  FieldReader block(content);
  const std::size_t count = block.number(kMaxBlockEvents);
  if (count * kColumns > content.size()) throw Corruption("a block is too short for its events");
  events.resize(count);
  const auto take_column = [&](std::uint64_t limit, auto assign) {
    FieldReader column(block.text(kMaxBlockBytes));
    for (Event& event : events) assign(event, column.number(limit));
    if (!column.at_end()) throw Corruption("a column is longer than its events");
  };

  take_column(UINT64_MAX, [last = std::uint64_t{0}](Event& event, std::uint64_t step) mutable {
    event.cycle = take_step(step, last);
  });
  take_column(UINT8_MAX, [](Event& event, std::uint64_t kind) { event.kind = static_cast<EventKind>(kind); });
  take_column(UINT8_MAX, [](Event& event, std::uint64_t detail) { event.detail = detail; });
  for_each_id_field(
      [&](auto field) { take_column(UINT32_MAX, [field](Event& event, std::uint64_t id) { event.*field = id - 1; }); });
  take_column(UINT64_MAX,
              [](Event& event, std::uint64_t amount) { event.amount = protozero::decode_zigzag64(amount); });
  take_column(UINT64_MAX, [last = std::uint64_t{0}](Event& event, std::uint64_t value) mutable {
    event.value = value_is_transfer_id(event) ? static_cast<std::int64_t>(take_step(value, last))
                                              : protozero::decode_zigzag64(value);
  });
}

}  // namespace attnsim::trace
