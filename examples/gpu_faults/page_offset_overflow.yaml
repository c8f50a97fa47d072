# The pool has 4 GiB, and the offset of a page is kept in 32 bits.
chip: h100
kernel: faulty_decode.cpp
batch: 32
kv_len: 64
page_size: 65536
param.narrow_offset: true
