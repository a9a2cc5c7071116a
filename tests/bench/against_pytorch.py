"""Times PyTorch on the shapes of the exact.float, rows and jobs.attention suites.

Usage: against_pytorch.py BENCH_JSON. It adds PyTorch's times to that file, and prints the ratios.
"""

import json
import re
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

Row = dict[str, Any]


def count_in(text: str) -> int:
    return 1 << int(text[2:]) if text.startswith("2^") else int(text)


def make_indices(kind: str, count: int, bins: int) -> torch.Tensor:
    unit = torch.rand(count, dtype=torch.float64, device="cuda")
    if kind == "uniform":
        return (unit * bins).int()
    if kind == "skewed":
        return ((((bins + 1) ** unit).long() - 1) * 2654435761 % bins).int()
    return (torch.arange(count, device="cuda") * bins // count).int()


def seconds(call: Callable[[], object]) -> float:
    """The median of a few calls after a first, or the first if it takes over half a second."""
    times: list[float] = []
    while len(times) < 8 and sum(times) < (0.5 if len(times) < 2 else 0.2):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        call()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) / 1e3)
    return statistics.median(times[1:] or times)


def record(row: Row, peer: str, time: float) -> float:
    """Returns cuprim's speed-up."""
    row["seconds"][peer] = time
    ratio: float = time / row["seconds"]["cuprim"]
    print(f"  {row['name']:36} {peer:26} {1e3 * time:10.3f} ms {ratio:9.2f}x", flush=True)
    return ratio


def add_peers(row: Row, exact: bool) -> float:
    """Times the row's workload, and returns cuprim's speed-up over index_add_."""
    match = re.fullmatch(r"(?:exact )?(?:(\w+) x (\d+), )?(\w+) (\S+)", row["name"])
    if match is None:
        sys.exit(f"unknown workload: {row['name']}")
    dtype = torch.bfloat16 if match[1] == "bf16" else torch.float32
    width = (int(match[2]),) if match[2] else ()
    count = (1 << 27) // width[0] if width else 1 << 26
    bins = count_in(match[4])
    indices = make_indices(match[3], count, bins)
    values = torch.randn((count, *width), dtype=dtype, device="cuda")
    out = torch.zeros((bins, *width), dtype=dtype, device="cuda")
    if width and exact:
        backward = torch.ops.aten.embedding_dense_backward
        time = seconds(lambda: backward(values, indices, bins, -1, False))
        record(row, "embedding_dense_backward", time)
    torch.use_deterministic_algorithms(exact)
    time = seconds(lambda: out.index_add_(0, indices, values))
    torch.use_deterministic_algorithms(False)
    return record(row, "PyTorch deterministic" if exact else "PyTorch", time)


def softmax(scores: torch.Tensor, dst: torch.Tensor, nodes: int) -> torch.Tensor:
    spread = dst[:, None].expand_as(scores)
    peaks = scores.new_full((nodes, scores.shape[1]), -torch.inf)
    weights = (scores - peaks.scatter_reduce(0, spread, scores, "amax")[dst]).exp()
    return weights / torch.zeros_like(peaks).index_add(0, dst, weights)[dst]


def add_compiled_softmax(row: Row) -> None:
    edges, nodes, heads = 20_000_000, 1_000_000, int(row["name"].split()[-1])
    dst = make_indices("skewed", edges, nodes).long()
    scores = torch.randn((edges, heads), device="cuda")
    compiled = torch.compile(softmax, dynamic=False)
    compiled(scores, dst, nodes)
    record(row, "torch.compile", seconds(lambda: compiled(scores, dst, nodes)))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    path = Path(sys.argv[1])
    results = json.loads(path.read_text())
    suites = results["suites"]
    if "exact.float" in suites:
        ratios = [add_peers(row, exact=True) for row in suites["exact.float"]["rows"]]
        print(f"  => mean speed-up: {statistics.geometric_mean(ratios):.1f} (target at least 50)")
    for row in suites.get("rows", {"rows": []})["rows"]:
        add_peers(row, exact=row["name"].startswith("exact"))
    for row in suites.get("jobs.attention", {"rows": []})["rows"]:
        add_compiled_softmax(row)
    path.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
