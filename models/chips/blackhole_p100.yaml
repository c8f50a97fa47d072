# Tenstorrent Blackhole p100: 11x10 cores for compute, as a p150 has, and one DRAM bank fused off.
# Which columns and which bank are lost differs from card to card.
format: 1
base: blackhole
name: {value: blackhole_p100, origin: documented}
tensix_columns: {value: 1-5 7 10-14, origin: "fitted: noc_multicast"}
dram_banks: {value: 7, origin: documented}
