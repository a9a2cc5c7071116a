"""Times cuprim_torch beside PyTorch. `cmake/dev.sh bench pytorch` runs it."""

import contextlib
import copy
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cuprim_torch
import torch
from torch import Tensor, nn

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/pytorch"))
import train  # noqa: E402

NODES, EDGES = 200_000, 4_000_000


def milliseconds(work: Callable[[], object], calls: int = 1) -> float:
    """The median over batches of calls, by the host's clock."""
    times = []
    for _ in range(8):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[3:]) / calls


def judge(name: str, value: float, most: float) -> None:
    print(
        f"  => {name}: {value:.3f} (target at most {most:g}: {'met' if value <= most else 'MISSED'})"
    )


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"wrong result: {what}")


class PlainGraph:
    """The members of `Graph` that the network uses, in PyTorch's own operations."""

    def __init__(self, src: Tensor, dst: Tensor, num_nodes: int) -> None:
        self.src, self.dst, self.num_nodes = src, dst, num_nodes

    def at_src(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.src)

    def at_dst(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.dst)

    def sum(self, items: Tensor) -> Tensor:
        return items.new_zeros(self.num_nodes, *items.shape[1:]).index_add_(0, self.dst, items)

    def propagate(self, x: Tensor, weight: Tensor) -> Tensor:
        return self.sum(self.at_src(x) * weight.to(x.dtype)[..., None])

    def softmax(self, scores: Tensor) -> Tensor:
        index = self.dst[:, None].expand_as(scores)
        peaks = scores.new_zeros(self.num_nodes, scores.shape[1])
        peaks.scatter_reduce_(0, index, scores.detach(), "amax", include_self=False)
        shares = (scores - self.at_dst(peaks)).exp()
        return shares / self.at_dst(self.sum(shares))


def trained(
    model: nn.Module,
    inputs: tuple[Any, ...],
    target: Tensor,
    bf16: bool = False,
    compiled: bool = False,
) -> tuple[float, str]:
    """The time of a step, and the hash of the weights after a few."""
    model = copy.deepcopy(model)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)

    def loss() -> Tensor:
        return nn.functional.mse_loss(model(*inputs), target)

    torch.compiler.reset()
    forward = torch.compile(loss, fullgraph=True) if compiled else loss

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, enabled=bf16):
            result = forward()
        result.backward()
        optimizer.step()

    return milliseconds(step), train.hash_of(model)


def network(bf16: bool) -> None:
    def run(kind: Any, permute: bool = False, compiled: bool = False) -> tuple[float, str]:
        src, dst, scale, x, target = train.make_data(NODES, EDGES, permute, "cuda")
        return trained(
            train.Network().cuda(), (kind(src, dst, NODES), x, scale), target, bf16, compiled
        )

    ours, weights = run(cuprim_torch.Graph)
    require(
        weights == run(cuprim_torch.Graph)[1] == run(cuprim_torch.Graph, True)[1],
        "the same weights",
    )
    times = []
    for deterministic in (True, False):
        torch.use_deterministic_algorithms(deterministic)
        times += [run(PlainGraph, compiled=compiled)[0] for compiled in (False, True)]
    print(
        f"network in {'bf16' if bf16 else 'float'}: {ours:.2f} ms | deterministic {times[0]:.2f}, "
        f"compiled {times[1]:.2f} | default {times[2]:.2f}, compiled {times[3]:.2f}"
    )
    judge("time over the best deterministic mode's", ours / min(times[:2]), 1 / 5)
    judge("time over the compiled, nondeterministic mode's", ours / times[3], 1)


def geometric() -> None:
    from torch_geometric.nn import GATConv, GCNConv, Sequential

    src, dst, _, x, target = train.make_data(NODES, EDGES, False, "cuda")
    layers = [
        (GCNConv(train.WIDTH, train.WIDTH), "x, edges -> x"),
        nn.ReLU(),
        (GATConv(train.WIDTH, train.WIDTH // train.HEADS, train.HEADS), "x, edges -> x"),
    ]
    run = partial(
        trained, Sequential("x, edges", layers).cuda(), (x, torch.stack([src, dst])), target
    )
    with cuprim_torch.exact():
        ours, weights = run()
        require(weights == run()[1], "the same weights on a rerun")
    theirs = run()[0]
    print(f"GCNConv and GATConv under exact(): {ours:.2f} ms | default {theirs:.2f}")
    judge("time over the default's", ours / theirs, 1.1)


def scatter_times(
    edges: int, nodes: int, width: int, dtype: torch.dtype, power: int
) -> list[float]:
    """Those of `scatter_sum`, and of `index_add_` in its deterministic and default modes."""
    index = (torch.rand(edges, device="cuda", dtype=torch.float64) ** power * nodes).long()
    src = torch.randn(edges, width, device="cuda", dtype=dtype)
    ours = partial(cuprim_torch.scatter_sum, src, index, 0, dim_size=nodes)
    wanted = src.new_zeros(nodes, width, dtype=torch.float64).index_add_(0, index, src.double())
    require(torch.allclose(ours().double(), wanted, rtol=torch.finfo(dtype).eps), "sums")
    calls = 200 if edges < 100_000 else 3
    times = [milliseconds(ours, calls)]
    for deterministic in (True, False):
        torch.use_deterministic_algorithms(deterministic)
        times.append(
            milliseconds(lambda: src.new_zeros(nodes, width).index_add_(0, index, src), calls)
        )
    print(
        f"{edges} x {width} {dtype}, {'skewed' if power > 1 else 'uniform'}: {times[0]:.4f} ms | "
        f"deterministic {times[1]:.4f} | default {times[2]:.4f}"
    )
    return times


def scatters() -> None:
    rows = [
        (width, scatter_times(EDGES, NODES, width, dtype, power))
        for dtype in (torch.float32, torch.bfloat16)
        for width in (1, 4, 16, 64, 128)
        for power in (1, 2)
    ]
    short = [scatter_times(10_000, 1000, width, torch.float32, 2) for width in (1, 16, 128)]
    judge(
        "most time over deterministic index_add_'s",
        max(t[0] / t[1] for t in [*short, *(t for _, t in rows)]),
        1,
    )
    judge(
        "from a width of 16, over the default's",
        max(t[0] / t[2] for width, t in rows if width >= 16),
        1,
    )
    judge("microseconds on 10,000 edges", 1e3 * max(t[0] for t in short), 25)


def main() -> None:
    if not torch.cuda.is_available():
        print("pytorch: skipped, no GPU")
        return
    print(f"pytorch {torch.__version__} on an {torch.cuda.get_device_name()}")
    # Filling fresh memory is no part of a peer's work.
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    scatters()
    with contextlib.suppress(ModuleNotFoundError):
        geometric()
    for bf16 in (False, True):
        network(bf16)


if __name__ == "__main__":
    main()
