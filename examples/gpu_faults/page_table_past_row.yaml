# The producer looks one page ahead, even from the last.
chip: h100
kernel: faulty_decode.cpp
batch: 2
kv_len: 256
page_size: 64
param.look_ahead: true
