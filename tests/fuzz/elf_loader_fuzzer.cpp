// A trace may bring any bytes as a kernel: load them, look up source lines, and run them.
#include "base/error.h"
#include "models/tensix/riscv/hart.h"

namespace attnsim::tensix {
namespace {

void execute(const Image& image) {
  constexpr RiscvSpec kSpec = {
      .mover_ram_bytes = 8192, .divide_min_cycles = 6, .divide_max_cycles = 33, .l1_cache_lines = 4};
  Hart hart(image, kSpec, kSpec.mover_ram_bytes, 0);
  for (std::uint32_t stops = 0; stops < 200; ++stops) {
    switch (hart.run(5000)) {
      case Hart::Stop::kTrap: hart.finish(hart.text_at(hart.argument(0)).size(), 1); break;
      case Hart::Stop::kLoad: hart.finish_load({stops, stops % 7 == 0 ? 0xFFU : 0}); break;
      case Hart::Stop::kStore: hart.finish_store(); break;
      case Hart::Stop::kUndefinedUse:
      case Hart::Stop::kMisaligned: break;
      default: return;
    }
  }
}

}  // namespace
}  // namespace attnsim::tensix

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const attnsim::tensix::Image image(std::string(data, data + size));
    for (std::uint32_t offset = 0; offset < 512; offset += 68) image.frames_at(image.entry() + offset);
    image.may_call(ATTNSIM_CB_PUSH, 0);
    attnsim::tensix::execute(image);
  } catch (const attnsim::InputError&) {
    return 0;
  }
  return 0;
}
