# A GPU kernel of your own, in one file. Try: attnsim sweep examples/gpu_kernel --vary param.stages=1..4 --out s.csv
chip: h100
kernel: decode.cpp
batch: 4
kv_len: 1000
page_size: 128
