// Judges one processor's transfers as they are issued, and remembers which no barrier has covered yet.
#pragma once

#include "models/tensix/core/processor.h"
#include "models/tensix/noc/interface.h"

namespace attnsim::tensix {

class TransferCheck {
 public:
  enum class Verdict : std::uint8_t {
    kSend,
    kLost,     ///< It goes nowhere, and a barrier will wait for it for ever.
    kDropped,  ///< There is nothing to send.
  };

  explicit TransferCheck(Processor& processor)
      : processor_(processor), surroundings_(processor.core().surroundings()) {}

  /// Finds the transfer's target memories, raises what is wrong with it, and makes it do what silicon would.
  Verdict admit(Transfer& transfer, std::uint32_t flags);
  void check_state(bool is_set);
  /// Checks a unicast whose address has both corners of a rectangle.
  void check_unicast(Node first, Node last);
  void passed_barrier(std::uint32_t noc, std::uint32_t barrier, std::optional<std::uint32_t> tag);
  void on_exit();
  void report_unawaited(bool run_hung);
  /// Reports writes to DRAM that a resident kernel had not awaited when it told the host that it was done.
  void report_told_too_soon(const Clock& host);

 private:
  struct Unawaited {
    trace::SiteId site;
    Stamp stamp;
    std::uint32_t group;  ///< The agents that could see it arrive.
  };

  void reject(const std::string& message, const std::string& cure);
  bool find_target(Transfer& transfer, std::uint32_t noc);
  bool find_receivers(Transfer& transfer, std::uint32_t flags);
  void check_length(Transfer& transfer, std::uint32_t flags);
  void check_alignment(Transfer& transfer);
  void realign(Transfer& transfer, std::uint32_t modulus);
  bool is_in_bounds(const Transfer& read) const;
  void check_read(const Transfer& transfer, Stamp stamp);
  void check_write(Transfer& transfer, std::uint32_t noc, Stamp stamp);
  void note_word(const Transfer& transfer, Access& write) const;
  void note_layout(const Transfer& transfer, const Region* remote) const;
  void note_undefined_source(const Transfer& transfer);
  void remember(trace::SiteId site, Stamp stamp, std::uint32_t group);
  ChipMemory& memory(MemoryId id) const { return *surroundings_.memories[id]; }

  Processor& processor_;
  Surroundings& surroundings_;
  std::uint32_t sequence_ = 0;
  std::optional<Origin> open_link_;
  std::vector<Unawaited> unawaited_;
  std::vector<Unawaited> abandoned_;
  std::map<trace::SiteId, Stamp> last_dram_writes_;
};

}  // namespace attnsim::tensix
