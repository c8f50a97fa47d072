# Passes 16 tiles through the engines of one core. The reader lacks a barrier, so this ends with a finding.
# docs/tensix/own-kernels.md walks through it.
chip: blackhole
program:
  buffers:
    input: {memory: dram, pages: 16, page_bytes: 2048, format: bf16, init: random}
    output: {memory: dram, pages: 16, page_bytes: 2048, format: bf16, expect: input}
  circular_buffers:
    - {index: 0, name: in, cores: "0,0", pages: 2, page_bytes: 2048, format: bf16}
    - {index: 16, name: out, cores: "0,0", pages: 2, page_bytes: 2048, format: bf16}
  kernels:
    - {source: reader.cpp, processor: ncrisc, noc: 0, cores: "0,0", compile_args: [$accessor(input)], runtime_args: [$input, 16]}
    - {source: compute.cpp, processor: compute, cores: "0,0", runtime_args: [16]}
    - {source: writer.cpp, processor: brisc, noc: 1, cores: "0,0", compile_args: [$accessor(output)], runtime_args: [$output, 16]}
