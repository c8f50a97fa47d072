// One packet's round trip: the request, what the target does with it, and the reply or acknowledgement.
#pragma once

#include "models/tensix/noc/noc.h"

namespace attnsim::tensix {

class Exchange final : public Packet {
 public:
  explicit Exchange(Noc& noc) : noc_(noc) {}

  void reset(Piece piece, Endpoint remote);
  /// Null while the exchange is spare.
  const Transfer* transfer() const { return piece_.transfer.get(); }

  void request();
  /// Writes `payload` to the remote memory now, and acknowledges it. Multicasts join the round trip here.
  void land_write(Payload& payload);

  void on_start() override;
  void on_sent(Cycle cycle) override;
  void on_arrival() override;

 private:
  bool is_read() const { return piece_.transfer->kind == trace::TransferKind::kRead; }
  std::uint64_t remote_address() const { return piece_.transfer->remote_address + piece_.offset; }
  bool responder_has_room();
  void serve_read();
  void accept_write();
  void reply(Cycle when, std::uint32_t payload_bytes, Cycle last_data);
  void land();
  void send_reply();
  void count_sent();
  void free_responder();
  void complete();
  MemoryRequest request_for(MemoryRequest::Kind kind, std::uint64_t base, Payload& payload) const;

  Noc& noc_;
  Piece piece_;
  Endpoint remote_;
  bool replying_ = false;
  Alarm<Exchange> sent_{*this};
  Alarm<Exchange> next_step_{*this};
  Payload payload_;
  Publications::Ref read_publication_;
};

}  // namespace attnsim::tensix
