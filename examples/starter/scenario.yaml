# Passes 16 tiles through the engines of one core, and checks that they come out unchanged.
format: 1
chip: blackhole
program:
  buffers:              # `init` and `expect` also take a .npy file
    input: {memory: dram, pages: 16, format: bf16, init: random}
    output: {memory: dram, pages: 16, format: bf16, expect: input}
  circular_buffers:     # `cores` is x,y or a rectangle such as 0,0-7,7
    - {index: 0, name: in, cores: "0,0", pages: 4, format: bf16}
    - {index: 16, name: out, cores: "0,0", pages: 2, format: bf16}
  kernels:              # $NAME is a buffer's address
    - source: reader.cpp
      processor: ncrisc
      noc: 0
      cores: "0,0"
      compile_args: [$accessor(input)]
      runtime_args: [$input, 16]
    - source: ../first_kernel/compute.cpp
      processor: compute
      cores: "0,0"
      runtime_args: [16]
    - source: ../first_kernel/writer.cpp
      processor: brisc
      noc: 1
      cores: "0,0"
      compile_args: [$accessor(output)]
      runtime_args: [$output, 16]
