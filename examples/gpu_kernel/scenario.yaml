# A GPU kernel of your own, in one file. In this folder, try: attnsim sweep . --vary param.stages=1..4 --out s.csv
chip: h100
kernel: decode.cpp
batch: 4
kv_len: 1000
page_size: 128
