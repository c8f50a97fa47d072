# NVIDIA H200 SXM: an H100 with the published differences. Nothing here is measured or fitted, so that it stays a test
# of predicting an unseen chip.
format: 1
base: h100
name: {value: h200, origin: documented}
dram_gb: {value: 141, unit: GB, origin: documented}
dram_gb_per_s: {value: 4800, unit: GB/s, origin: documented}
l2_bytes: {value: 62914560, unit: B, origin: documented}
