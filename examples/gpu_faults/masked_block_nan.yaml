# The window hides the whole first block, and nothing guards the row's maximum of minus infinity.
chip: h100
kernel: faulty_decode.cpp
kv_len: 200
window: 50
page_size: 64
param.no_guard: true
