"""Times PyTorch's index_add_ on the shapes of the exact.float and rows suites.

Usage: against_pytorch.py BENCH_JSON. It adds PyTorch's times to that file, and prints the ratios.
"""

import json
import re
import statistics
import sys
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


def seconds(out: torch.Tensor, indices: torch.Tensor, values: torch.Tensor) -> float:
    """The median of a few calls after a first, or the first if it takes over half a second."""
    times: list[float] = []
    while len(times) < 8 and sum(times) < (0.5 if len(times) < 2 else 0.2):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        out.index_add_(0, indices, values)
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) / 1e3)
    return statistics.median(times[1:] or times)


def add_peer(row: Row, exact: bool) -> float:
    """Times the row's workload, and returns cuprim's speed-up."""
    match = re.fullmatch(r"(?:exact )?(?:(\w+) x (\d+), )?(\w+) (\S+)", row["name"])
    if match is None:
        sys.exit(f"unknown workload: {row['name']}")
    dtype = torch.bfloat16 if match[1] == "bf16" else torch.float32
    width = (int(match[2]),) if match[2] else ()
    count = (1 << 27) // width[0] if width else 1 << 26
    bins = count_in(match[4])
    indices = make_indices(match[3], count, bins)
    values = torch.randn((count, *width), dtype=dtype, device="cuda")
    torch.use_deterministic_algorithms(exact)
    time = seconds(torch.zeros((bins, *width), dtype=dtype, device="cuda"), indices, values)
    torch.use_deterministic_algorithms(False)

    row["seconds"]["PyTorch deterministic" if exact else "PyTorch"] = time
    ratio: float = time / row["seconds"]["cuprim"]
    print(f"  {row['name']:36} PyTorch {1e3 * time:10.3f} ms {ratio:9.2f}x", flush=True)
    return ratio


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    path = Path(sys.argv[1])
    results = json.loads(path.read_text())
    suites = results["suites"]
    if "exact.float" in suites:
        ratios = [add_peer(row, exact=True) for row in suites["exact.float"]["rows"]]
        print(f"  => mean speed-up: {statistics.geometric_mean(ratios):.1f} (target at least 50)")
    for row in suites.get("rows", {"rows": []})["rows"]:
        add_peer(row, exact=row["name"].startswith("exact"))
    path.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
