#include "models/tensix/core/checks/transfer_check.h"

#include <fmt/core.h>

#include "base/text/text.h"
#include "models/tensix/core/calls/buffer_calls.h"
#include "models/tensix/core/calls/tensor_calls.h"
#include "models/tensix/core/calls/word_calls.h"
#include "models/tensix/core/checks/layout_check.h"
#include "models/tensix/noc/noc.h"

namespace attnsim::tensix {
namespace {

using trace::TransferKind;

constexpr std::uint32_t kNobody = Completions::kAnyGroup - 1;

Range local_range(const Transfer& transfer) {
  return {transfer.local_address, std::uint64_t{transfer.local_address} + transfer.bytes};
}
Range remote_range(const Transfer& transfer) {
  return {transfer.remote_address, transfer.remote_address + transfer.bytes};
}

Stamp in_lanes(Stamp stamp, std::uint32_t noc, std::uint32_t barrier, std::uint32_t tag) {
  stamp.barrier = barrier_lane(noc, barrier);
  stamp.tagged_barrier = tagged_lane(noc, barrier, tag);
  return stamp;
}

void note_use(Suspects& suspects, const Transfer& write, bool to_l1) {
  WriteUse& use = suspects.write_uses[write.origin.site];
  if (!to_l1 || write.bytes > kFlagBytes) return;
  use.has_several_flags |= use.flag.value_or(write.remote_address) != write.remote_address || write.bytes > 4;
  use.flag = write.remote_address;
}

}  // namespace

[[gnu::cold, gnu::noinline]] void TransferCheck::reject(const std::string& message, const std::string& cure) {
  const Origin origin = processor_.origin();
  processor_.world().raise(FindingKind::kBadTransfer, origin, [&] {
    return Diagnosis{.message = message, .cure = cure, .subject = fmt::format("transfer at {}", origin.site)};
  });
}

void TransferCheck::check_state(bool is_set) {
  if (!is_set) reject("uses transfer state that was never set", "make the matching _set_state call first");
}

[[gnu::cold, gnu::noinline]] void TransferCheck::check_unicast(Node first, Node last) {
  if (first == last) return;
  reject(
      fmt::format("the address is the rectangle from node {},{} to {},{}, but this call goes only to the last corner",
                  first.x, first.y, last.x, last.y),
      "use a multicast call, or an address from get_noc_addr");
}

TransferCheck::Verdict TransferCheck::admit(Transfer& transfer, std::uint32_t flags) {
  const std::uint32_t noc = flags & ATTNSIM_NOC_1;
  const bool is_multicast = transfer.kind == TransferKind::kMulticast;
  if (transfer.bytes == 0) {
    reject("the transfer has no length", cure_for_no_length(processor_));
    return Verdict::kDropped;
  }
  if (open_link_ && !is_multicast) {
    reject("comes in the middle of linked multicasts, which can deadlock the NoC",
           "make the last multicast unlinked first");
  }
  if (is_multicast) open_link_ = transfer.linked ? std::optional(transfer.origin) : std::nullopt;
  if (!(is_multicast ? find_receivers(transfer, flags) : find_target(transfer, noc))) return Verdict::kLost;
  check_length(transfer, flags);
  check_alignment(transfer);

  const bool reads = transfer.kind == TransferKind::kRead;
  if (reads && !processor_.world().check_ordering && is_in_bounds(transfer)) return Verdict::kSend;

  Stamp stamp = Stamp::of(processor_.clock());
  stamp.sequence = ++sequence_;
  if (reads) {
    check_read(transfer, in_lanes(stamp, noc, ATTNSIM_READS_LANDED, transfer.tag));
  } else {
    check_write(transfer, noc, stamp);
  }
  processor_.clock().advance();
  return Verdict::kSend;
}

bool TransferCheck::find_target(Transfer& transfer, std::uint32_t noc) {
  const Node node = transfer.remote.node;
  const std::optional<MemoryId> target = surroundings_.nocs.at(noc)->memory_at(node);
  if (!target) {
    reject(
        fmt::format("NoC node {},{} is neither a Tensix core nor a DRAM bank, so nothing will answer", node.x, node.y),
        "pass NoC coordinates ($noc_x, $noc_y), not logical ones, and keep the address 64 bits wide");
    return false;
  }
  transfer.remote.memory = *target;
  if (transfer.immediate && !memory(*target).is_l1()) {
    reject("atomics and inline writes cannot go to DRAM", "target a word in L1, or use noc_async_write");
    return false;
  }
  return true;
}

[[gnu::noinline]] bool TransferCheck::find_receivers(Transfer& transfer, std::uint32_t flags) {
  const std::uint32_t noc_index = flags & ATTNSIM_NOC_1;
  const Noc& noc = *surroundings_.nocs.at(noc_index);
  const Node first = transfer.remote.node;
  const Node last = transfer.last_corner;
  const auto rectangle = [&] {
    return fmt::format("the rectangle from node {},{} to {},{}", first.x, first.y, last.x, last.y);
  };
  const auto is_worker = [&](Node node) { return noc.memory_at(node) && memory(*noc.memory_at(node)).is_l1(); };
  if (!is_worker(first) || !is_worker(last)) {
    reject(rectangle() + " has a corner that is no Tensix core",
           "build the address with get_noc_multicast_addr from NoC coordinates");
    return false;
  }
  if (noc_index == 0 ? first.x > last.x || first.y > last.y : first.x < last.x || first.y < last.y) {
    reject(fmt::format("{} runs against NoC {}, so it wraps around the chip", rectangle(), noc_index),
           "start at the top left corner on NoC 0, and at the bottom right one on NoC 1");
  }
  transfer.remote.memory = *noc.memory_at(first);
  transfer.receivers = noc.cores_between(first, last);
  const bool loopback = (flags & ATTNSIM_NOC_LOOPBACK) != 0;
  const bool left_out = !loopback && std::erase_if(transfer.receivers,
                                                   [&](Endpoint core) { return core.node == transfer.local.node; }) > 0;
  if (transfer.receivers.size() == transfer.declared_receivers || transfer.posted) return true;
  processor_.world().raise(FindingKind::kMulticastCount, transfer.origin, [&] {
    return Diagnosis{
        .message = fmt::format("declares {}, but {} has {}{}; the write barrier counts on the difference",
                               counted(transfer.declared_receivers, "receiver"), rectangle(), transfer.receivers.size(),
                               left_out ? " without the sender, which is left out" : ""),
        .cure = fmt::format("pass {}{}", transfer.receivers.size(), left_out ? ", or use the _loopback_src call" : ""),
        .subject = fmt::format("transfer at {}", transfer.origin.site)};
  });
  return true;
}

void TransferCheck::check_length(Transfer& transfer, std::uint32_t flags) {
  const ChipSpec& chip = processor_.world().spec;
  if ((flags & ATTNSIM_NOC_ONE_PACKET) != 0 && transfer.bytes > chip.noc.packet_bytes) {
    reject(
        fmt::format("a one-packet call moves {} bytes, but a packet holds {}", transfer.bytes, chip.noc.packet_bytes),
        "use noc_async_read or noc_async_write, which split the transfer");
  }
  if (transfer.bytes <= chip.l1_bytes) return;
  check_bounds(processor_.world(), processor_.core().l1(), local_range(transfer), transfer.kind == TransferKind::kRead,
               transfer.origin);
  transfer.bytes = chip.l1_bytes;
}

void TransferCheck::check_alignment(Transfer& transfer) {
  const ChipSpec& chip = processor_.world().spec;
  const bool reads = transfer.kind == TransferKind::kRead;
  const bool from_dram = reads && !memory(transfer.remote.memory).is_l1();
  std::uint32_t modulus = from_dram ? chip.dram.read_alignment : chip.noc.l1_alignment;
  if (transfer.immediate) modulus = transfer.bytes == 4 ? 4 : 1;
  if (((transfer.local_address ^ transfer.remote_address) & (modulus - 1)) != 0) realign(transfer, modulus);
}

[[gnu::cold, gnu::noinline]] void TransferCheck::realign(Transfer& transfer, std::uint32_t modulus) {
  const std::uint32_t local = transfer.local_address % modulus;
  const std::uint32_t remote = transfer.remote_address % modulus;
  processor_.world().raise(FindingKind::kMisaligned, transfer.origin, [&] {
    if (transfer.immediate) {
      return Diagnosis{.message = fmt::format("the word at {:#x} is not aligned to 4 bytes", transfer.remote_address),
                       .cure = "align it"};
    }
    return Diagnosis{
        .message = fmt::format("the address in {} is {} modulo {} and the local one is {}; silicon moves the wrong "
                               "bytes and gives no error",
                               memory(transfer.remote.memory).name(), remote, modulus, local),
        .cure = fmt::format("make both ends equal modulo {}, for instance by moving a wider, aligned range", modulus)};
  });
  if (transfer.kind == TransferKind::kRead || transfer.immediate) {
    transfer.remote_address += std::int64_t{local} - remote;
  } else {
    transfer.local_address += remote - local;
  }
}

/// Whether a read passes every check of `check_read` except the one for ordering.
bool TransferCheck::is_in_bounds(const Transfer& read) const {
  const Region* source = memory(read.remote.memory).region_at(read.remote_address);
  const Region* target = memory(read.local.memory).region_at(read.local_address);
  return source != nullptr && remote_range(read).end <= source->end && target != nullptr &&
         local_range(read).end <= target->end && !target->read_only && !processor_.buffers().has_overhang();
}

[[gnu::noinline, gnu::flatten]] void TransferCheck::check_read(const Transfer& transfer, Stamp stamp) {
  World& world = processor_.world();
  ChipMemory& source = memory(transfer.remote.memory);
  const Region* region = source.region_at(transfer.remote_address);
  const bool is_poll = transfer.bytes <= kFlagBytes && (source.is_signal(transfer.remote_address) ||
                                                        (region != nullptr && region->kind == RegionKind::kSemaphore));
  note_layout(transfer, region);
  const Access read = {.stamp = stamp, .site = transfer.origin.site};
  if (source.id() == transfer.local.memory && !is_poll) {
    processor_.buffers().check_own_access(remote_range(transfer), read);
  } else if (!is_poll) {
    check_access(world, source, remote_range(transfer), read, processor_.clock());
  }
  const auto content =
      static_cast<std::uint32_t>(mix(transfer.remote_address - transfer.local_address + mix(source.id())) | 1U);
  processor_.buffers().check_own_access(local_range(transfer),
                                        {.kind = AccessKind::kWrite, .stamp = stamp, .content = content});
  remember(transfer.origin.site, stamp, kNobody);
}

[[gnu::noinline]] void TransferCheck::check_write(Transfer& transfer, std::uint32_t noc, Stamp stamp) {
  const bool is_atomic = transfer.kind == TransferKind::kAtomic;
  const bool is_multicast = transfer.kind == TransferKind::kMulticast;
  stamp.channel = channel_lane(noc, transfer.channel);
  const Stamp sent = in_lanes(stamp, noc, transfer.sent_barrier(), transfer.tag);
  if (!transfer.immediate) {
    processor_.buffers().check_own_access(local_range(transfer), {.stamp = sent});
    note_undefined_source(transfer);
    note_layout(transfer, memory(transfer.remote.memory).region_at(transfer.remote_address));
  }
  if (!transfer.posted)
    stamp = in_lanes(stamp, noc, is_atomic ? ATTNSIM_ATOMICS_ACKED : ATTNSIM_WRITES_ACKED, transfer.tag);

  Access write = {.kind = is_atomic ? AccessKind::kAtomic : AccessKind::kWrite,
                  .is_flag = transfer.bytes <= kFlagBytes,
                  .stamp = stamp,
                  .site = transfer.origin.site};
  if (!is_atomic && transfer.bytes == 4) note_word(transfer, write);
  for (const Endpoint& target : is_multicast ? std::span(transfer.receivers) : std::span(&transfer.remote, 1)) {
    const bool onto_itself =
        target.memory == transfer.local.memory && transfer.remote_address == transfer.local_address;
    if (!onto_itself)
      check_access(processor_.world(), memory(target.memory), remote_range(transfer), write, processor_.clock());
  }
  const bool to_l1 = memory(transfer.remote.memory).is_l1();
  if (to_l1 && processor_.world().check_ordering)
    transfer.publication = Publications::of_write(processor_.clock(), stamp);
  if (processor_.world().check_ordering) note_use(processor_.world().suspects, transfer, to_l1);
  if (transfer.posted && is_atomic) return;
  const std::uint32_t group = is_multicast ? Completions::kAnyGroup : transfer.remote.memory.value();
  // Posted writes are left out, since no barrier can await their arrival.
  if (!to_l1 && !transfer.posted && processor_.world().check_ordering) last_dram_writes_[transfer.origin.site] = stamp;
  remember(transfer.origin.site, transfer.posted ? sent : stamp, to_l1 ? group : kNobody);
}

void TransferCheck::note_word(const Transfer& transfer, Access& write) const {
  if (!processor_.world().check_ordering || !memory(transfer.remote.memory).may_be_awaited(transfer.remote_address))
    return;
  ChipMemory& l1 = processor_.core().l1();
  if (transfer.immediate) return write.set_word(*transfer.immediate);
  if (local_range(transfer).end <= l1.size()) write.set_word(l1.bytes.load(transfer.local_address).value);
}

void TransferCheck::note_layout(const Transfer& transfer, const Region* remote) const {
  if (remote != nullptr && remote->format && !processor_.world().timing_only)
    note_layout_oddities(processor_, transfer.local_address, *remote, transfer.remote_address, transfer.bytes);
}

void TransferCheck::note_undefined_source(const Transfer& transfer) {
  World& world = processor_.world();
  const ChipMemory& l1 = processor_.core().l1();
  const std::pair place(transfer.origin.actor, transfer.origin.site);
  if (world.timing_only || world.suspects.undefined_writes.contains(place)) return;
  const std::optional<std::uint64_t> address = l1.bytes.first_undefined(transfer.local_address, transfer.bytes);
  if (!address) return;
  Suspect suspect = {transfer.origin, world.now(), l1.describe(*address)};
  if (const Access* write = l1.log.last_write(*address)) {
    suspect.related.push_back(world.related({write->stamp.agent, write->site}, "passes them on"));
  } else if (const Access* before = l1.log.last_write(*address - 1)) {
    suspect.related.push_back(
        world.related({before->stamp.agent, before->site}, "writes up to that byte and no further"));
  }
  world.suspects.undefined_writes.emplace(place, std::move(suspect));
}

void TransferCheck::remember(trace::SiteId site, Stamp stamp, std::uint32_t group) {
  if (!processor_.world().check_ordering) return;
  const auto same = std::find_if(unawaited_.rbegin(), unawaited_.rend(), [&](const Unawaited& earlier) {
    return earlier.site == site && earlier.group == group && earlier.stamp.tagged_barrier == stamp.tagged_barrier;
  });
  if (same == unawaited_.rend()) {
    unawaited_.push_back({site, stamp, group});
  } else {
    same->stamp = stamp;
  }
}

void TransferCheck::passed_barrier(std::uint32_t noc, std::uint32_t barrier, std::optional<std::uint32_t> tag) {
  if (!processor_.world().check_ordering) return;
  const Lane lane = tag ? tagged_lane(noc, barrier, *tag) : barrier_lane(noc, barrier);
  processor_.world().completions.witness(processor_.agent(), lane, sequence_, processor_.clock());
  std::erase_if(unawaited_,
                [&](const Unawaited& open) { return open.stamp.barrier == lane || open.stamp.tagged_barrier == lane; });
  if (barrier == ATTNSIM_WRITES_ACKED) passed_barrier(noc, ATTNSIM_WRITES_SENT, tag);
}

void TransferCheck::on_exit() {
  abandoned_.insert(abandoned_.end(), unawaited_.begin(), unawaited_.end());
  unawaited_.clear();
  if (!open_link_) return;
  processor_.world().raise(FindingKind::kBadTransfer, *open_link_, [] {
    return Diagnosis{.message = "the kernel returns after this linked multicast, which keeps its path reserved",
                     .cure = "make the last multicast unlinked"};
  });
  open_link_.reset();
}

void TransferCheck::report_told_too_soon(const Clock& host) {
  World& world = processor_.world();
  for (const auto& [site, stamp] : last_dram_writes_) {
    if (!host.knows(stamp.agent, stamp.tick) || world.completions.ordered_before(stamp, host, kNobody)) continue;
    // If the kernel stores another word after the barrier, the fault may be that the host script does not wait for that
    // word.
    const Publication* last = processor_.words().last_publication();
    const bool tells_later = last != nullptr && world.completions.ordered_before(stamp, last->clock, kNobody);
    const auto describe = [=, barrier = stamp.barrier] {
      return Diagnosis{
          .message = fmt::format(
              "the last word that the host waits for is set after this write, but nothing awaits the "
              "write first, so the host can read DRAM before it arrives{}",
              tells_later ? ". That is right only if the host also waits for a word stored after the barrier" : ""),
          .cure = fmt::format("call {} before telling the host", barrier_call(barrier))};
    };
    world.raise_at(world.now(), FindingKind::kMissingBarrier, {processor_.agent(), site}, describe,
                   tells_later ? Weight::kAdvice : Weight::kFault);
  }
}

void TransferCheck::report_unawaited(bool run_hung) {
  World& world = processor_.world();
  if (!world.check_ordering) return;
  for (const Unawaited& open : abandoned_) {
    if (world.completions.ordered_before(open.stamp, processor_.clock(), open.group)) continue;
    const bool seen = world.completions.seen_arriving(open.stamp, open.group);
    if (!seen && run_hung && open.group != kNobody) continue;
    const Origin origin = {processor_.agent(), open.site};
    const auto saying = [&](const char* message) {
      return [message, barrier = open.stamp.barrier] {
        return Diagnosis{.message = message, .cure = fmt::format("call {} before returning", barrier_call(barrier))};
      };
    };
    if (seen) {
      world.advise(FindingKind::kMissingBarrier, origin,
                   saying("the kernel returns without awaiting this transfer. Its receiver does see it arrive, "
                          "but tt-metal's watcher would object"));
    } else {
      world.raise(FindingKind::kMissingBarrier, origin,
                  saying("the kernel returns while this transfer may still be in flight, so the host or the "
                         "next kernel can overtake it"));
    }
  }
}

}  // namespace attnsim::tensix
