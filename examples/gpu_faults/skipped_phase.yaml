# The consumer never flips its parity, so its third wait passes on the first phase.
chip: h100
kernel: faulty_decode.cpp
kv_len: 400
page_size: 64
param.fixed_parity: true
