format: 1
base: wormhole
name: {value: stored, origin: user}
dram_banks: {value: 6, unit: banks, origin: user}
tensix_rows: [1-5, 7]
l1_bytes: 1048576
