# TVM's compiler once miscompiled the output's index for groups of heads that are no power of two. Every store stays in
# bounds, but some rows are stored twice and others never. With heads=32, as in TVM's unit test, all is well.
chip: h100
kernel: ragged_prefill
heads: 28
kv_heads: 4
q_len: [16, 33]
kv_len: [16, 33]
index_fault: true
