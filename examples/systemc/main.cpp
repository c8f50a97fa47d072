// Runs a kernel on a chip whose DRAM channels are SimpleDram.
// usage: own_dram LATENCY_NS [key=value ...], or `never` for the latency to break channel 0.
#include <attnsim/systemc.h>

#include <iostream>
#include <string_view>

#include "simple_dram.h"

int sc_main(int argc, char* argv[]) try {
  const std::string latency = argc > 1 ? argv[1] : "100";
  attnsim::ChipSetup setup;
  setup.keys = {{"chip", "blackhole"}, {"kv_len", "1k"}};
  for (int i = 2; i < argc; ++i) {
    const std::string word = argv[i];
    setup.keys[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  attnsim::ChipModule chip("chip", setup);

  const sc_core::sc_time delay(latency == "never" ? 100 : std::stod(latency), sc_core::SC_NS);
  const double gb_per_s = setup.keys["chip"] == "h100" ? 21 : 64;  // Of one channel.
  sc_core::sc_vector<SimpleDram> dram("dram", chip.dram_channels(), [&](const char* name, std::size_t /*index*/) {
    return new SimpleDram(name, gb_per_s, delay);
  });
  for (std::size_t channel = 0; channel < dram.size(); ++channel) chip.bind_dram(channel, dram[channel].socket);
  dram[0].is_broken = latency == "never";

  sc_core::sc_start();

  const attnsim::Outcome& outcome = chip.outcome();
  std::cout << "status " << outcome.status << "\ncycles " << outcome.cycles << "\ntime " << outcome.time_us << " us\n";
  for (const attnsim::Finding& finding : outcome.findings)
    std::cout << finding.kind << " at " << finding.source << ": " << finding.message << '\n';
  if (outcome.status != "ok") return 1;
  const std::vector<float> output = chip.output();
  const std::string_view bytes(reinterpret_cast<const char*>(output.data()), output.size() * sizeof(float));
  std::cout << "output " << output.size() << " values with hash " << std::hash<std::string_view>()(bytes) << '\n';
  return 0;
} catch (const attnsim::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
