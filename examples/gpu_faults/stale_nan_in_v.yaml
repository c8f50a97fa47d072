# Whole blocks are loaded, and the slots past the sequence's end hold NaN from an earlier owner.
chip: h100
kernel: faulty_decode.cpp
kv_len: 100
page_size: 64
stale: nan
param.whole_blocks: true
