# A descriptor asks for blocks of 8 tiles from a residency staged with 4 pages. On silicon this is a silent poll
# that ends as an idle timeout (Foundry, resident_attention_reader.c). Here it is a deadlock at the reserve.
# The cure: program.circular_buffers.0.pages=8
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
    - {cores: "0,0", write: $queue_control + 8, words: [8, 2]}  # two blocks of 8 tiles
    - {cores: "0,0", write: $queue_control, words: [1]}
    - {cores: "0,0", wait: $queue_control + 4, equals: 1}
