# The mbarrier expects Q's bytes as well as K's and V's, so its phase never completes.
chip: h100
kernel: faulty_decode.cpp
kv_len: 400
page_size: 64
param.expected_bytes: 49152
