# The first descriptor leaves the write pointer in mid-buffer, so the second one's block steps over the limit. The
# pointer never wraps again, and walks up L1 into the queue's control block with nothing faulting, as was measured on
# silicon (Foundry, resident_attention_reader.c). The cure is a first descriptor of whole laps:
# program.host.0.words.1=2
program:
  buffers:
    cache: {memory: dram, bank: 0, pages: 64, format: bf16, init: random}
    queue_control: {memory: l1, cores: "0,0", pages: 1, page_bytes: 16, format: uint32, init: zeros}
  circular_buffers:
    - {index: 0, name: k, cores: "0,0", pages: 4, format: bf16}
  kernels:
    - {source: ../resident_reader/reader.cpp, processor: brisc, noc: 0, cores: "0,0", runtime_args: [$queue_control, $cache]}
    - {source: ../resident_reader/consumer.cpp, processor: ncrisc, noc: 1, cores: "0,0"}
  host:
    - {cores: "0,0", write: $queue_control + 8, words: [2, 1]}  # one block of 2 tiles: half a lap
    - {cores: "0,0", write: $queue_control, words: [1]}
    - {cores: "0,0", wait: $queue_control + 4, equals: 1}
    - {cores: "0,0", write: $queue_control + 8, words: [4, 4]}  # four blocks of 4 tiles
    - {cores: "0,0", write: $queue_control, words: [2]}
    - {cores: "0,0", wait: $queue_control + 4, equals: 2}
