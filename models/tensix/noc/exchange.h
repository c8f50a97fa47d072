// One packet's round trip: the request, what the target does with it, and the reply or acknowledgement.
#pragma once

#include "models/tensix/noc/interface.h"
#include "models/tensix/noc/network.h"

namespace attnsim::tensix {

class Noc;
struct Responder;

class Exchange final : public Packet {
 public:
  explicit Exchange(Noc& noc) : noc_(noc) {}

  void reset(Piece piece, Responder& responder);
  /// The transfer that the packet belongs to; null while the exchange is not in use.
  const Transfer* transfer() const { return piece_.transfer; }

  void request();
  /// Writes `payload` to the remote memory now, and acknowledges it. Multicasts join the round trip here.
  void land_write(Payload& payload);

  void on_start() override;
  void on_sent(Cycle cycle) override;
  void on_arrival() override;

 private:
  std::uint64_t remote_address() const { return piece_.transfer->remote_address + piece_.offset; }
  template <void (Exchange::*kStep)()>
  void go_on_at(Cycle cycle);
  void read_source();
  void receive_reply();
  void serve_request();
  void reply_with_data();
  void land_and_free_responder();
  void accept_write();
  void reply(Cycle when, Bytes payload_bytes, Cycle last_data);
  void land();
  void send_reply();
  void count_sent() const;
  void free_responder();
  void complete();
  MemoryRequest request_for(MemoryRequest::Kind kind, std::uint64_t base, Payload& payload) const;

  Noc& noc_;
  Piece piece_;
  Responder* responder_ = nullptr;
  bool is_read_ = false;
  bool replying_ = false;
  Alarm<Exchange> sent_{*this};
  Publications::Ref read_publication_;
  Payload payload_;
};

}  // namespace attnsim::tensix
