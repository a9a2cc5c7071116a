"""Usage: chart.py BENCH_JSON > speed.svg. Draws each job's speed-up over its fastest peer.

A job is left out if its suite was not run or has no peer's time, as before against_pytorch.py.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

WIDTH, LEFT, RIGHT, TOP, STEP = 920, 440, 24, 70, 24

# What cuprim does, what it is compared with, the suite, and the names of the peers' times.
JOBS = [
    ("scatter_add", "atomicAdd or CUB", "scatter_add.float", ["atomicAdd", "CUB sort"]),
    ("scatter_add_exact", "inexact atomics or CUB", "exact.float", ["atomicAdd", "CUB sort"]),
    ("bincount", "atomicAdd or CUB", "bincount", ["atomicAdd", "CUB"]),
    ("rows of 2 to 64", "plain or vector atomics", "rows.grid", ["plain", "vector"]),
    ("segments", "CUB", "segments.lengths", ["CUB segmented", "CUB by key"]),
    ("group-by", "CUB's sort and reduce", "jobs.keys", ["CUB"]),
    ("graph layer, sorted edges", "cuSPARSE", "jobs.graph.sorted", ["cuSPARSE"]),
    ("graph layer, unsorted edges", "a fused kernel", "jobs.graph.unsorted", ["plain"]),
    ("attention softmax", "torch.compile", "jobs.attention", ["torch.compile"]),
    ("particle deposit", "float4 atomics", "jobs.deposit", ["float4 atomics"]),
    ("k-means update", "a shared-memory kernel", "jobs.kmeans", ["shared memory"]),
    ("boosting histogram", "the same", "jobs.boosting", ["shared floats", "fixed point"]),
    ("matrix assembly", "a gather kernel", "jobs.assembly", ["by hand"]),
    ("depth buffer", "packed atomicMin", "jobs.depth", ["atomicMin", "read first"]),
    ("sum_exact and dot_exact", "CUB, inexact", "total", ["CUB"]),
]


def speedups(suite: dict[str, Any], peers: list[str]) -> list[float]:
    found = []
    for row in suite.get("rows", []):
        times = [row["seconds"][peer] for peer in peers if peer in row["seconds"]]
        if times:
            found.append(min(times) / row["seconds"]["cuprim"])
    return found


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str = "#e4e4e4") -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'


def dot(x: float, y: float, is_faster: bool) -> str:
    colour = "#0072b2" if is_faster else "#d55e00"
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4.5" fill="{colour}" fill-opacity="0.55"/>'


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    results = json.loads(Path(sys.argv[1]).read_text())
    jobs = [
        (job, peer, found)
        for job, peer, suite, peers in JOBS
        if (found := speedups(results["suites"].get(suite, {}), peers))
    ]
    if not jobs:
        sys.exit(f"{sys.argv[1]} has none of the suites that the chart shows")

    octaves = [0.0, *(math.log2(each) for _, _, found in jobs for each in found)]
    first, last = math.floor(min(octaves)), math.floor(max(octaves)) + 1

    def x_of(octave: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (octave - first) / (last - first)

    bottom = TOP + STEP * len(jobs)
    title = f"Speed-up over the fastest peer on an {results['card']}; each dot is one workload"
    parts = ['<rect width="100%" height="100%" fill="white"/>', text(10, 24, title)]
    for octave in range(first, last + 1):
        x = x_of(octave)
        parts.append(line(x, TOP - 12, x, bottom - 12, "#222" if octave == 0 else "#e4e4e4"))
        parts.append(text(x, TOP - 18, f"{2.0**octave:g}x", "middle"))
    for i, (job, peer, found) in enumerate(jobs):
        y = TOP + STEP * i
        parts += [text(10, y + 4, job), text(210, y + 4, f"against {peer}")]
        parts.append(line(LEFT, y, WIDTH - RIGHT, y))
        parts += [dot(x_of(math.log2(each)), y, each >= 1) for each in found]

    style = 'font-family="sans-serif" font-size="13" fill="#222"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom}" {style}>')
    print(*parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
