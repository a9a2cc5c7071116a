"""Trains a small graph network, and prints its step time and a hash of its weights.

The hash is the same on every run, and with --permute too.
"""

import argparse
import hashlib
import time

import torch
from cuprim_torch import Graph, scatter_sum
from torch import Tensor, nn

WIDTH, HEADS = 128, 4


class Network(nn.Module):
    """A convolution layer, and then an attention layer."""

    def __init__(self) -> None:
        super().__init__()
        self.convolve = nn.Linear(WIDTH, WIDTH, bias=False)
        self.project = nn.Linear(WIDTH, WIDTH, bias=False)
        self.attend = nn.Linear(WIDTH, 2 * HEADS, bias=False)

    def forward(self, graph: Graph, x: Tensor, scale: Tensor) -> Tensor:
        x = self.project(graph.propagate(self.convolve(x), scale).relu())
        sent, received = self.attend(x).chunk(2, dim=1)
        scores = nn.functional.leaky_relu(graph.at_src(sent) + graph.at_dst(received), 0.2)
        return graph.propagate(x.view(len(x), HEADS, -1), graph.softmax(scores)).flatten(1)


def make_data(nodes: int, edges: int, permute: bool, device: str) -> tuple[Tensor, ...]:
    """The edges' ends and their weights in the convolution, and the nodes' features and targets."""
    torch.manual_seed(1)
    ends = (torch.rand(2, edges, dtype=torch.float64) ** 2 * nodes).long().to(device)
    x, target = torch.randn(2, nodes, WIDTH).to(device)
    shuffle = torch.randperm(edges).to(device)
    src, dst = ends[:, shuffle] if permute else ends
    degrees = scatter_sum(x.new_ones(edges), dst, dim_size=nodes).clamp(min=1)
    return src, dst, (degrees[src] * degrees[dst]).rsqrt(), x, target


def hash_of(model: nn.Module) -> str:
    weights = torch.cat([each.detach().flatten() for each in model.parameters()])
    return hashlib.sha256(bytes(weights.view(torch.uint8).tolist())).hexdigest()[:16]


def main() -> None:
    on_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--permute", action="store_true", help="give the edges in another order")
    parser.add_argument("--bf16", action="store_true", help="train under autocast")
    options = parser.parse_args()

    device, nodes, steps = ("cuda", 200_000, 50) if on_gpu else ("cpu", 1000, 5)
    src, dst, scale, x, target = make_data(nodes, 20 * nodes, options.permute, device)
    graph = Graph(src, dst, nodes)
    model = Network().to(device)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
    times = []
    for _ in range(steps):
        start = time.perf_counter()
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=options.bf16):
            loss = nn.functional.mse_loss(model(graph, x, scale), target)
        loss.backward()
        optimizer.step()
        loss.item()  # which waits
        times.append(time.perf_counter() - start)
    print(f"{len(src)} edges on {device}: {1e3 * sorted(times)[steps // 2]:.2f} ms a step")
    print(f"weights {hash_of(model)}")


if __name__ == "__main__":
    main()
