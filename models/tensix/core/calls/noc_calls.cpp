#include "models/tensix/core/calls/noc_calls.h"

#include <fmt/core.h>

#include <bit>

#include "base/error.h"
#include "models/tensix/core/checks/hart_faults.h"
#include "models/tensix/noc/noc.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint64_t kLocalMask = (std::uint64_t{1} << ATTNSIM_NOC_LOCAL_BITS) - 1;
constexpr std::uint32_t kUnicastBits = ATTNSIM_NOC_LOCAL_BITS + 2 * ATTNSIM_NOC_NODE_BITS;

/// The node in the given pair of coordinate fields: the target or a rectangle's end, then a rectangle's start.
Node node_in(std::uint64_t address, std::uint32_t pair) {
  constexpr std::uint32_t kMask = (1U << ATTNSIM_NOC_NODE_BITS) - 1;
  const std::uint32_t fields = address >> (ATTNSIM_NOC_LOCAL_BITS + 2 * pair * ATTNSIM_NOC_NODE_BITS);
  return {fields & kMask, (fields >> ATTNSIM_NOC_NODE_BITS) & kMask};
}

std::uint32_t channel_in(std::uint32_t flags) {
  const std::uint32_t channel = (flags >> ATTNSIM_NOC_CHANNEL_SHIFT) % 8;
  if (channel >= kReplyChannel)
    throw NotModelled("a request on virtual channel 6 or 7, which carry replies, is not modelled");
  return channel;
}

NocInterface::Slot slot_of(std::uint32_t service) {
  switch (service) {
    case ATTNSIM_NOC_READ: return NocInterface::kReadSlot;
    case ATTNSIM_NOC_ATOMIC: return NocInterface::kAtomicSlot;
    case ATTNSIM_NOC_INLINE: return NocInterface::kSmallWriteSlot;
    default: return NocInterface::kWriteSlot;
  }
}

trace::TransferKind kind_of(std::uint32_t service) {
  switch (service) {
    case ATTNSIM_NOC_READ: return trace::TransferKind::kRead;
    case ATTNSIM_NOC_ATOMIC: return trace::TransferKind::kAtomic;
    case ATTNSIM_NOC_MULTICAST: return trace::TransferKind::kMulticast;
    default: return trace::TransferKind::kWrite;
  }
}

/// Narrows an inline write to its enabled bytes.
void apply_byte_enables(Transfer& transfer, std::uint32_t enables) {
  const std::uint32_t first = enables == 0 ? 0 : std::countr_zero(enables);
  transfer.bytes = std::popcount(enables);
  if (enables >> first != (1U << transfer.bytes) - 1)
    throw NotModelled("an inline write whose enabled bytes are not adjacent");
  transfer.remote_address += first;
  *transfer.immediate >>= 8 * first;
}

}  // namespace

NocCalls::NocCalls(Processor& processor)
    : processor_(processor),
      nocs_(processor.core().surroundings().nocs),
      own_end_{processor.world().spec.node_of(processor.core().coord()), processor.core().index()},
      check_(processor),
      sides_{Side(processor), Side(processor)} {}

std::optional<std::uint32_t> NocCalls::explicit_tag() const {
  if ((flags() & ATTNSIM_NOC_TAGGED) == 0) return std::nullopt;
  return (flags() >> ATTNSIM_NOC_TAG_SHIFT) % kTags;
}

NocCalls::SlotState& NocCalls::state_of(std::uint32_t service) { return side().states[slot_of(service)]; }

[[gnu::noinline, gnu::flatten]] bool NocCalls::serve(std::uint32_t service) {
  Hart& hart = processor_.hart();
  if (processor_.is_trisc() || service > ATTNSIM_NOC_IS_DONE) reject_call(processor_);
  switch (service) {
    case ATTNSIM_NOC_BARRIER: return barrier();
    case ATTNSIM_NOC_IS_DONE: return ask_barrier();
    case ATTNSIM_NOC_SET_TAG: set_tag(); break;
    case ATTNSIM_NOC_SET_STATE: {
      SlotState& state = state_of(hart.argument(4));
      state = {true,
               std::uint64_t{hart.argument(2)} << 32 | hart.argument(1),
               hart.argument(3),
               hart.argument(5),
               channel_in(flags()),
               state.tag};
      break;
    }
    case ATTNSIM_NOC_READ: return transfer(ATTNSIM_NOC_READ);
    default: return transfer(service);
  }
  hart.finish(processor_.world().spec.library.set_state_call_cycles);
  return true;
}

void NocCalls::set_tag() {
  const std::uint32_t service = processor_.hart().argument(1);
  state_of(service).tag = explicit_tag().value_or(0);
  if (service == ATTNSIM_NOC_READ) side().set_read_tag = state_of(service).tag;
}

[[gnu::cold, gnu::noinline]] void NocCalls::note_unset_read_tag() const {
  const std::uint32_t set = sides_[noc_index()].set_read_tag;
  if (explicit_tag() == set) return;
  processor_.world().advise(FindingKind::kMissingBarrier, processor_.origin(), [&] {
    return Diagnosis{
        .message = fmt::format("this read is simulated with its own transaction id, but tt-metal sends it with "
                               "the one last given to noc_async_read_set_trid ({}), so its barrier would not wait",
                               set),
        .cure = "call noc_async_read_set_trid with the same id first"};
  });
}

Cycle NocCalls::call_cycles(std::uint32_t service) const {
  const LibrarySpec& library = processor_.world().spec.library;
  const bool reads = service == ATTNSIM_NOC_READ;
  if (service == ATTNSIM_NOC_MULTICAST) return library.multicast_call_cycles;
  if ((flags() & ATTNSIM_NOC_STATE_NODE) != 0)
    return reads ? library.read_with_state_call_cycles : library.write_with_state_call_cycles;
  if ((flags() & ATTNSIM_NOC_ONE_PACKET) != 0)
    return reads ? library.read_packet_call_cycles : library.write_packet_call_cycles;
  return reads ? library.read_call_cycles : library.write_call_cycles;
}

Transfer& NocCalls::describe_transfer(std::uint32_t service) {
  const Hart& hart = processor_.hart();
  SlotState& state = state_of(service);
  const auto has = [&](std::uint32_t flag) { return (flags() & flag) != 0; };
  if (has(ATTNSIM_NOC_STATE_NODE)) check_.check_state(state.is_set);

  std::uint64_t address = std::uint64_t{hart.argument(2)} << 32 | hart.argument(1);
  if (has(ATTNSIM_NOC_STATE_NODE)) address = (state.address & ~kLocalMask) | hart.argument(1);
  if (has(ATTNSIM_NOC_STATE_ADDRESS)) address = state.address;
  if (has(ATTNSIM_NOC_TAGGED) && service == ATTNSIM_NOC_READ) note_unset_read_tag();
  state.tag = explicit_tag().value_or(state.tag);

  Transfer& transfer = noc().new_transfer();
  transfer.kind = kind_of(service);
  transfer.id = ++processor_.world().transfers;
  transfer.origin = processor_.origin();
  transfer.interface = &side().interface;
  transfer.slot = slot_of(service);
  transfer.channel = has(ATTNSIM_NOC_STATE_NODE) ? state.channel : channel_in(flags());
  transfer.tag = state.tag;
  transfer.posted = has(ATTNSIM_NOC_POSTED) && service != ATTNSIM_NOC_READ;
  transfer.linked = has(ATTNSIM_NOC_LINKED);
  transfer.local = own_end_;
  transfer.remote.node = node_in(address, service == ATTNSIM_NOC_MULTICAST ? 1 : 0);
  transfer.last_corner = node_in(address, 0);
  if (service != ATTNSIM_NOC_MULTICAST && address >> kUnicastBits != 0) [[unlikely]]
    check_.check_unicast(node_in(address, 1), transfer.last_corner);
  transfer.remote_address = address & kLocalMask;
  transfer.declared_receivers = service == ATTNSIM_NOC_MULTICAST ? hart.argument(5) : 1;

  const bool is_immediate = service == ATTNSIM_NOC_ATOMIC || service == ATTNSIM_NOC_INLINE;
  const std::uint32_t operand = has(ATTNSIM_NOC_STATE_OPERAND) ? state.operand : hart.argument(is_immediate ? 3 : 4);
  transfer.bytes = is_immediate ? 4 : operand;
  transfer.local_address = is_immediate ? 0 : hart.argument(3);
  transfer.immediate = is_immediate ? std::optional(operand) : std::nullopt;
  if (service == ATTNSIM_NOC_INLINE) {
    apply_byte_enables(transfer, (has(ATTNSIM_NOC_STATE_NODE) ? state.byte_enables : hart.argument(4)) & 0xF);
  }

  // A plain call overwrites the registers that a stateful one relies on.
  if (!has(ATTNSIM_NOC_STATE_NODE) && !hart.keeps_state())
    state = {state.is_set, address, operand, 0xF, transfer.channel, state.tag};
  return transfer;
}

void NocCalls::begin(Transfer& transfer) {
  const std::uint64_t signature =
      mix(transfer.remote_address ^ std::uint64_t{transfer.remote.memory} << 40) + transfer.local_address;
  const auto [first, second, third, fourth] = recent_transfers_;
  if (signature != first && signature != second && signature != third && signature != fourth) {
    recent_transfers_ = {signature, first, second, third};
    processor_.progressed();
  }
  // Multicasts are announced even with no trace, since the hang analyzer needs them to explain a barrier that never
  // ends.
  if (processor_.world().tracing() || transfer.kind == trace::TransferKind::kMulticast) announce(transfer);
}

[[gnu::noinline]] void NocCalls::announce(const Transfer& transfer) const {
  World& world = processor_.world();
  const auto& memories = processor_.core().surroundings().memories;
  const trace::ObjectId local = memories[transfer.local.memory]->object();
  const trace::ObjectId remote = memories[transfer.remote.memory]->object();
  const bool reads = transfer.kind == trace::TransferKind::kRead;
  world.emit({.kind = trace::EventKind::kTransferBegin,
              .detail = static_cast<std::uint8_t>(transfer.kind),
              .actor = transfer.origin.actor,
              .site = transfer.origin.site,
              .object = reads ? remote : local,
              .other = reads ? local : remote,
              .amount = transfer.bytes,
              .value = static_cast<std::int64_t>(transfer.id)});
}

void NocCalls::tally(const Transfer& transfer) {
  NocInterface& interface = *transfer.interface;
  if (transfer.kind == trace::TransferKind::kRead) return interface.expect(ATTNSIM_READS_LANDED, transfer.tag, 1);
  const bool is_atomic = transfer.kind == trace::TransferKind::kAtomic;
  if (!is_atomic) interface.expect(transfer.sent_barrier(), transfer.tag, 1);
  if (transfer.posted) return;
  interface.expect(is_atomic ? ATTNSIM_ATOMICS_ACKED : ATTNSIM_WRITES_ACKED, transfer.tag, transfer.declared_receivers);
}

bool NocCalls::transfer(std::uint32_t service) {
  Hart& hart = processor_.hart();
  NocInterface& interface = side().interface;
  const NocInterface::Slot slot = slot_of(service);
  const auto describe = [&] {
    return Wait{.object = object_for(kBarrierKinds, trace::ObjectKind::kResource, "command slot")};
  };
  if (!processor_.await([&interface, slot] { return interface.is_free(slot); }, describe)) return false;

  if (issuing_ == nullptr) {
    issuing_ = &describe_transfer(service);
    const TransferCheck::Verdict verdict = check_.admit(*issuing_, flags());
    if (verdict != TransferCheck::Verdict::kSend) {
      if (verdict == TransferCheck::Verdict::kLost) tally(*issuing_);
      noc().let_go(*std::exchange(issuing_, nullptr));
      hart.finish(call_cycles(service));
      return true;
    }
    begin(*issuing_);
  }
  tally(*issuing_);
  noc().issue_packet(*issuing_);
  if (issuing_->issued_bytes < issuing_->bytes) {
    hart.stall_until(hart.time() + call_cycles(service));
  } else {
    noc().let_go(*std::exchange(issuing_, nullptr));
    hart.finish(call_cycles(service));
  }
  return true;
}

trace::ObjectId NocCalls::object_for(std::uint32_t index, trace::ObjectKind kind, std::string_view name) {
  trace::ObjectId& object = side().objects.at(index);
  if (object == trace::kNone) object = new_object(kind, name);
  return object;
}

[[gnu::cold, gnu::noinline]] trace::ObjectId NocCalls::new_object(trace::ObjectKind kind, std::string_view name) const {
  return processor_.world().names.add(
      {kind, processor_.core().coord().name(), fmt::format("the NoC {} {}", noc_index(), name)});
}

const NocInterface::Counter& NocCalls::counter() {
  if (processor_.hart().argument(1) >= kBarrierKinds) reject_call(processor_);
  return side().interface.counter(processor_.hart().argument(1), explicit_tag());
}

Wait NocCalls::describe_barrier() {
  static constexpr std::array<std::string_view, kBarrierKinds> kNames = {"read barrier", "write flush", "write barrier",
                                                                         "atomic barrier", "posted-write flush"};
  const std::uint32_t kind = processor_.hart().argument(1);
  const NocInterface::Counter* watched = &counter();
  return {.kind = trace::WaitKind::kBarrier,
          .object = object_for(kind, trace::ObjectKind::kCounter, kNames.at(kind)),
          .wanted = watched->expected,
          .present = [watched] { return watched->counted; }};
}

bool NocCalls::barrier() {
  const NocInterface::Counter* watched = &counter();
  if (!processor_.await([watched] { return watched->counted == watched->expected; },
                        [this] { return describe_barrier(); })) {
    return false;
  }
  check_.passed_barrier(noc_index(), processor_.hart().argument(1), explicit_tag());
  processor_.hart().finish(processor_.world().spec.library.barrier_call_cycles);
  return true;
}

[[gnu::noinline]] bool NocCalls::ask_barrier() {
  const NocInterface::Counter* watched = &counter();
  if (processor_.sleeps_in_poll([this] { return describe_barrier(); })) return false;
  const auto answer = [watched] { return watched->counted == watched->expected ? 1U : 0U; };
  processor_.polls().note({answer, answer()});
  if (answer() != 0) check_.passed_barrier(noc_index(), processor_.hart().argument(1), explicit_tag());
  processor_.hart().finish(processor_.world().spec.library.barrier_call_cycles, answer());
  return true;
}

}  // namespace attnsim::tensix
