# The stage is released before the wgmma that reads it has finished. The values still come out right.
chip: h100
kernel: faulty_decode.cpp
kv_len: 400
page_size: 64
param.early_release: true
