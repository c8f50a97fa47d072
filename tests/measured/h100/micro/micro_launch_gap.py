#!/usr/bin/env python3
"""Prints micro_launch_gap.csv: the time between kernels that follow each other in a CUDA graph.

`kernel_us` and `gap_us` are medians of CUPTI's time stamps. `step_us` needs no profiler: it is what one more kernel
adds to the graph's time by CUDA events, and `graph_overhead_us` is the rest of that time. Needs PyTorch and Triton.
"""
import statistics

import torch
import triton
import triton.language as tl
from torch.profiler import ProfilerActivity, profile

SHORT, LONG = 32, 288


@triton.jit
def increment(values, BLOCK: tl.constexpr, ROUNDS: tl.constexpr):
    for i in range(ROUNDS):
        places = values + (tl.program_id(0) * ROUNDS + i) * BLOCK + tl.arange(0, BLOCK)
        tl.store(places, tl.load(places) + 1)


def graph_of(launch, kernels):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(kernels):
            launch()
    graph.replay()
    return graph


def time_us(graph):
    times = []
    for _ in range(21):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(2_000_000)  # Keeps the card busy while the host submits the graph.
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(1000 * start.elapsed_time(end))
    return statistics.median(times)


def stamps_of(graph):
    with profile(activities=[ProfilerActivity.CUDA]) as recording:
        torch.cuda._sleep(20_000_000)
        graph.replay()
        torch.cuda.synchronize()
    return sorted((e.time_range.start, e.time_range.end) for e in recording.events() if e.name == "increment")


def main():
    values = torch.zeros(528 * 16 * 512, device="cuda")
    cases = []
    for ctas in (1, 32, 132, 528):
        for rounds in (0, 1, 4, 16):

            def launch(ctas=ctas, rounds=rounds):
                increment[(ctas,)](values, 512, rounds)

            launch()
            graph = graph_of(launch, LONG)
            short, long = time_us(graph_of(launch, SHORT)), time_us(graph)
            step = (long - short) / (LONG - SHORT)
            cases.append((ctas, rounds, graph, step, long - LONG * step))
    print("ctas,rounds,kernel_us,gap_us,step_us,graph_overhead_us")
    for ctas, rounds, graph, step, overhead in cases:
        stamps = stamps_of(graph)
        kernel = statistics.median(end - start for start, end in stamps)
        gap = statistics.median(after[0] - before[1] for before, after in zip(stamps, stamps[1:]))
        print(f"{ctas},{rounds},{kernel:.3f},{gap:.3f},{step:.3f},{overhead:.1f}")


if __name__ == "__main__":
    main()
