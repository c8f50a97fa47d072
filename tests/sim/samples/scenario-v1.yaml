format: 1
chip: chip-v1.yaml
kernel: resident_decode
model: qwen2-7b
kv_len: [40, 130]
page_size: 64
chip.clock_mhz: 900
