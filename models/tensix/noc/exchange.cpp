#include "models/tensix/noc/exchange.h"

#include "models/tensix/noc/noc.h"

namespace attnsim::tensix {

void Exchange::reset(Piece piece, Responder& responder) {
  piece_ = piece;
  ++piece.transfer->holders;
  responder_ = &responder;
  is_read_ = piece.transfer->kind == trace::TransferKind::kRead;
  replying_ = false;
}

/// Schedules the next step. The network must not be carrying the packet, since it schedules it too.
template <void (Exchange::*kStep)()>
void Exchange::go_on_at(Cycle cycle) {
  set_action(calling<kStep>);
  noc_.world_.queue.schedule(*this, cycle);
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
  target = responder_->node;
  channel = transfer.channel;
  flits = noc_.network_.flits_for(is_read_ || transfer.immediate ? 0 : piece_.bytes);
  cycles_per_flit = noc_.world_.spec.noc.write_cycles_per_flit;
  tail_ready = 0;
  noc_.network_.send(*this);
}

[[gnu::noinline, gnu::flatten]] void Exchange::on_start() {
  const Transfer& transfer = *piece_.transfer;
  if (!replying_) {
    if (!is_read_) read_source();
    transfer.interface->free(transfer.slot);
  } else if (is_read_) {
    MemoryRequest read = request_for(MemoryRequest::Kind::kRead, transfer.remote_address, payload_);
    noc_.memories_[*responder_->memory]->serve(read);
    if (read.publication) read_publication_ = std::move(read.publication);
  }
}

[[gnu::noinline]] void Exchange::read_source() {
  const Transfer& transfer = *piece_.transfer;
  if (transfer.immediate) {
    payload_ = Payload::of_words({&*transfer.immediate, 1});
    payload_.bytes.resize(piece_.bytes);
  } else {
    MemoryRequest read = request_for(MemoryRequest::Kind::kRead, transfer.local_address, payload_);
    noc_.memories_[transfer.local.memory]->serve(read);
  }
}

[[gnu::noinline, gnu::flatten]] void Exchange::on_sent(Cycle cycle) {
  if (is_read_) {
    if (replying_) sent_.set<&Exchange::free_responder>(noc_.world_.queue, cycle);
  } else if (!replying_ && piece_.transfer->kind == trace::TransferKind::kWrite) {
    sent_.set<&Exchange::count_sent>(noc_.world_.queue, cycle);
  }
}

void Exchange::count_sent() const {
  const Transfer& transfer = *piece_.transfer;
  transfer.interface->count(transfer.sent_barrier(), transfer.tag);
}

void Exchange::free_responder() {
  Responder& responder = *responder_;
  --responder.requests;
  responder.bytes -= piece_.bytes;
  for (; !responder.blocked.empty() && responder.has_room(); responder.blocked.pop_front())
    responder.blocked.front()->serve_request();
}

[[gnu::noinline]] void Exchange::on_arrival() {
  if (replying_) return receive_reply();
  if (!is_read_ && !responder_->is_external()) return accept_write();
  if (responder_->blocked.empty() && responder_->has_room()) return serve_request();
  responder_->blocked.push_back(this);
}

void Exchange::receive_reply() { go_on_at<&Exchange::complete>(noc_.network_.consume(*this, 0)); }

[[gnu::noinline, gnu::flatten]] void Exchange::serve_request() {
  Responder& responder = *responder_;
  ++responder.requests;
  responder.bytes += piece_.bytes;
  const Cycle arrival = noc_.network_.consume(*this, 0) + noc_.world_.jitter.delay();
  if (responder.is_external()) {
    set_action(is_read_ ? calling<&Exchange::reply_with_data> : calling<&Exchange::land_and_free_responder>);
    responder.dram->access_externally(arrival, piece_.bytes, remote_address(), !is_read_, *this);
  } else if (responder.dram != nullptr) {
    const DramChannel::Service service = responder.dram->read(arrival, piece_.bytes, remote_address());
    reply(service.first_data, piece_.bytes, service.last_data);
  } else {
    const NocSpec& spec = noc_.world_.spec.noc;
    const Cycle start = std::max(arrival, responder.next_start);
    responder.next_start = start + spec.read_interval_cycles;
    reply(start + spec.read_service_cycles, piece_.bytes, 0);
  }
}

void Exchange::reply_with_data() { reply(noc_.world_.now(), piece_.bytes, 0); }

void Exchange::land_and_free_responder() {
  free_responder();
  land();
}

[[gnu::noinline]] void Exchange::accept_write() {
  const DramSpec& spec = noc_.world_.spec.dram;
  Cycle landed = 0;
  if (DramChannel* dram = responder_->dram) {
    const Cycle stored = dram->write(noc_.world_.now(), piece_.bytes, remote_address()).last_data;
    const auto buffered = static_cast<Cycle>(spec.buffer_bytes / spec.bytes_per_cycle);
    landed =
        std::max(stored, noc_.network_.consume(*this, stored - std::min(stored, buffered))) + spec.write_latency_cycles;
  } else {
    landed = noc_.network_.consume(*this, 0);
  }
  go_on_at<&Exchange::land>(landed);
}

void Exchange::land() { land_write(payload_); }

void Exchange::land_write(Payload& payload) {
  const Transfer& transfer = *piece_.transfer;
  const bool is_atomic = transfer.kind == trace::TransferKind::kAtomic;
  MemoryRequest write = request_for(is_atomic ? MemoryRequest::Kind::kAtomicAdd : MemoryRequest::Kind::kWrite,
                                    transfer.remote_address, payload);
  write.increment = transfer.immediate.value_or(0);
  write.publication = transfer.publication;
  noc_.memories_[*responder_->memory]->serve(write);
  if (transfer.posted) return complete();
  World& world = noc_.world_;
  reply(world.now() + world.spec.noc.write_service_cycles + world.jitter.delay(), 0, 0);
}

void Exchange::reply(Cycle when, Bytes payload_bytes, Cycle last_data) {
  replying_ = true;
  source = responder_->node;
  target = piece_.transfer->local.node;
  channel = kReplyChannel;
  flits = noc_.network_.flits_for(payload_bytes);
  cycles_per_flit = responder_->dram != nullptr ? 1 : noc_.world_.spec.noc.reply_cycles_per_flit;
  tail_ready = last_data;
  go_on_at<&Exchange::send_reply>(when);
}

void Exchange::send_reply() { noc_.network_.send(*this); }

[[gnu::flatten]] void Exchange::complete() {
  Transfer& transfer = *piece_.transfer;
  if (is_read_) {
    MemoryRequest write = request_for(MemoryRequest::Kind::kWrite, transfer.local_address, payload_);
    write.publication.swap(read_publication_);
    noc_.memories_[transfer.local.memory]->serve(write);
    transfer.interface->count(ATTNSIM_READS_LANDED, transfer.tag);
  } else if (!transfer.posted) {
    const bool is_atomic = transfer.kind == trace::TransferKind::kAtomic;
    transfer.interface->count(is_atomic ? ATTNSIM_ATOMICS_ACKED : ATTNSIM_WRITES_ACKED, transfer.tag);
  }
  noc_.finish_packet(transfer);
  noc_.let_go(transfer);
  piece_.transfer = nullptr;
  noc_.exchanges_.give_back(*this);
}

}  // namespace attnsim::tensix
