#include "models/tensix/noc/exchange.h"

namespace attnsim::tensix {

using enum MemoryRequest::Kind;

void Exchange::reset(Piece piece, Endpoint remote) {
  piece_ = std::move(piece);
  remote_ = remote;
  replying_ = false;
}

MemoryRequest Exchange::request_for(MemoryRequest::Kind kind, std::uint64_t base, Payload& payload) const {
  return {.kind = kind,
          .address = base + piece_.offset,
          .bytes = piece_.bytes,
          .payload = &payload,
          .origin = piece_.transfer->origin};
}

void Exchange::request() {
  const Transfer& transfer = *piece_.transfer;
  source = transfer.local.node;
  target = remote_.node;
  channel = transfer.channel;
  flits = noc_.network_.flits_for(is_read() || transfer.immediate ? 0 : piece_.bytes);
  cycles_per_flit = noc_.world_.spec.noc.write_cycles_per_flit;
  tail_ready = 0;
  noc_.network_.send(*this);
}

void Exchange::on_start() {
  const Transfer& transfer = *piece_.transfer;
  if (replying_) {
    if (!is_read()) return;
    MemoryRequest read = request_for(kRead, transfer.remote_address, payload_);
    noc_.port_.transport(remote_.memory, read);
    read_publication_ = std::move(read.publication);
    return;
  }
  if (transfer.immediate) {
    payload_ = Payload::of_words({&*transfer.immediate, 1});
    payload_.bytes.resize(piece_.bytes);
  } else if (!is_read()) {
    MemoryRequest read = request_for(kRead, transfer.local_address, payload_);
    noc_.port_.transport(transfer.local.memory, read);
  }
  transfer.interface->free(transfer.slot);
}

[[gnu::noinline]] void Exchange::on_sent(Cycle cycle) {
  if (!replying_ && piece_.transfer->kind == trace::TransferKind::kWrite) {
    sent_.set<&Exchange::count_sent>(noc_.world_.queue, cycle);
  } else if (replying_ && is_read()) {
    sent_.set<&Exchange::free_responder>(noc_.world_.queue, cycle);
  }
}

void Exchange::count_sent() {
  const Transfer& transfer = *piece_.transfer;
  transfer.interface->count(transfer.sent_barrier(), transfer.tag);
}

void Exchange::free_responder() {
  Noc::Responder& responder = noc_.responder_at(remote_.node);
  --responder.requests;
  responder.bytes -= piece_.bytes;
  while (!responder.blocked.empty() && responder_has_room()) {
    responder.blocked.front()->serve_read();
    responder.blocked.pop_front();
  }
}

[[gnu::noinline]] void Exchange::on_arrival() {
  if (replying_) return next_step_.set<&Exchange::complete>(noc_.world_.queue, noc_.network_.consume(*this, 0));
  if (!is_read()) return accept_write();
  Noc::Responder& responder = noc_.responder_at(remote_.node);
  if (responder.blocked.empty() && responder_has_room()) return serve_read();
  responder.blocked.push_back(this);
}

bool Exchange::responder_has_room() {
  const ChipSpec& chip = noc_.world_.spec;
  const Noc::Responder& responder = noc_.responder_at(remote_.node);
  if (noc_.dram_of(remote_.memory) == nullptr) return responder.requests < chip.noc.read_queue_requests;
  return responder.requests < chip.dram.queue_requests && responder.bytes <= chip.dram.buffer_bytes;
}

void Exchange::serve_read() {
  Noc::Responder& responder = noc_.responder_at(remote_.node);
  ++responder.requests;
  responder.bytes += piece_.bytes;
  const Cycle arrival = noc_.network_.consume(*this, 0) + noc_.world_.jitter.delay();
  if (DramChannel* dram = noc_.dram_of(remote_.memory)) {
    const DramChannel::Service service = dram->read(arrival, piece_.bytes, remote_address());
    reply(service.first_data, piece_.bytes, service.last_data);
  } else {
    const NocSpec& spec = noc_.world_.spec.noc;
    const Cycle start = std::max(arrival, responder.next_start);
    responder.next_start = start + spec.read_interval_cycles;
    reply(start + spec.read_service_cycles, piece_.bytes, 0);
  }
}

void Exchange::accept_write() {
  const DramSpec& spec = noc_.world_.spec.dram;
  Cycle landed = 0;
  if (DramChannel* dram = noc_.dram_of(remote_.memory)) {
    const Cycle stored = dram->write(noc_.world_.now(), piece_.bytes, remote_address()).last_data;
    const auto buffered = static_cast<Cycle>(spec.buffer_bytes / spec.bytes_per_cycle);
    landed =
        std::max(stored, noc_.network_.consume(*this, stored - std::min(stored, buffered))) + spec.write_latency_cycles;
  } else {
    landed = noc_.network_.consume(*this, 0);
  }
  next_step_.set<&Exchange::land>(noc_.world_.queue, landed);
}

void Exchange::land() { land_write(payload_); }

void Exchange::land_write(Payload& payload) {
  const Transfer& transfer = *piece_.transfer;
  const bool is_atomic = transfer.kind == trace::TransferKind::kAtomic;
  MemoryRequest write = request_for(is_atomic ? kAtomicAdd : kWrite, transfer.remote_address, payload);
  write.increment = transfer.immediate.value_or(0);
  write.publication = transfer.publication;
  noc_.port_.transport(remote_.memory, write);
  if (transfer.posted) return complete();
  World& world = noc_.world_;
  reply(world.now() + world.spec.noc.write_service_cycles + world.jitter.delay(), 0, 0);
}

void Exchange::reply(Cycle when, std::uint32_t payload_bytes, Cycle last_data) {
  replying_ = true;
  source = remote_.node;
  target = piece_.transfer->local.node;
  channel = kReplyChannel;
  flits = noc_.network_.flits_for(payload_bytes);
  cycles_per_flit = noc_.dram_of(remote_.memory) != nullptr ? 1 : noc_.world_.spec.noc.reply_cycles_per_flit;
  tail_ready = last_data;
  next_step_.set<&Exchange::send_reply>(noc_.world_.queue, when);
}

void Exchange::send_reply() { noc_.network_.send(*this); }

void Exchange::complete() {
  Transfer& transfer = *piece_.transfer;
  if (is_read()) {
    MemoryRequest write = request_for(kWrite, transfer.local_address, payload_);
    write.publication = std::move(read_publication_);
    noc_.port_.transport(transfer.local.memory, write);
    transfer.interface->count(ATTNSIM_READS_LANDED, transfer.tag);
  } else if (!transfer.posted) {
    const bool is_atomic = transfer.kind == trace::TransferKind::kAtomic;
    transfer.interface->count(is_atomic ? ATTNSIM_ATOMICS_ACKED : ATTNSIM_WRITES_ACKED, transfer.tag);
  }
  noc_.finish_packet(transfer);
  piece_.transfer.reset();
  noc_.spare_exchanges_.push_back(this);
}

}  // namespace attnsim::tensix
