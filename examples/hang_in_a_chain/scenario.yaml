# 64 cores pass a token along, row by row, each after it has consumed its own 8 pages. Core 3,1 is told to produce 7.
# It is the one root; the cores behind it are its victims.
program:
  buffers:
    input: {memory: dram, pages: 8, format: bf16, init: random}
  circular_buffers:
    - {index: 0, name: data, cores: "0,0-7,7", pages: 2, format: bf16}
  semaphores:
    - {id: 0, cores: "0,0", initial: 1}
    - {id: 0, cores: "1,0-7,0 0,1-7,7", initial: 0}
  kernels:
    - source: producer.cpp
      processor: ncrisc
      cores: "0,0-7,7"
      runtime_args: [$input, 8]
      core_args: {"3,1": [$input, 7]}
    - source: consumer.cpp
      processor: brisc
      cores: "0,0-7,7"
      core_args:
        "0,0-6,7": [8, $noc_x($core_x + 1), $noc_y($core_y)]
        "7,0-7,6": [8, $noc_x(0), $noc_y($core_y + 1)]
        "7,7": [8, 0, 0]
