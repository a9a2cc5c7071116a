"""Autograd, the compiler, autocast, streams and CUDA graphs."""

import subprocess
import sys
from pathlib import Path

import cuprim_torch as ct
import pytest
import torch
from references import assert_same_bits, wide_values
from torch.testing import assert_close


def make_calls(device):
    """Each takes a tensor of [6, 2]."""
    index = torch.tensor([0, 3, 0, 1, 3, 3], device=device)
    full = torch.stack([index, index.flip(0)], 1)
    indptr = torch.tensor([0, 2, 2, 6], device=device)
    graph = ct.Graph(index, index.flip(0), 6)
    return {
        "sum": lambda x: ct.scatter_sum(x, index, 0, dim_size=5),
        "sum into out": lambda x: ct.scatter_sum(x, full, 0, x[:4] * 2),
        "sum of columns": lambda x: ct.scatter_sum(x.t(), index, dim_size=5),
        "mean": lambda x: ct.scatter_mean(x, full, 0, dim_size=5),
        "max": lambda x: ct.scatter_max(x, full, 0, dim_size=5)[0],
        "min into out": lambda x: ct.scatter_min(x, index, 0, x[2:] / 2)[0],
        "std": lambda x: ct.scatter_std(x, index, 0, dim_size=5),
        "logsumexp": lambda x: ct.scatter_logsumexp(x, index, 0, dim_size=5),
        "softmax": lambda x: ct.scatter_softmax(x, index, 0, dim_size=5),
        "log_softmax": lambda x: ct.scatter_log_softmax(x, full, 0, dim_size=5),
        "segment_csr": lambda x: ct.segment_csr(x, indptr, reduce="mean"),
        "gather_csr": lambda x: ct.gather_csr(x[:3], indptr, x * 2),
        "propagate": lambda x: graph.propagate(x[..., None], graph.softmax(x + graph.at_src(x))),
    }


def run_all(calls, x):
    return torch.cat([call(x).flatten() for call in calls.values()])


def with_gradient(function, x):
    x = x.detach().requires_grad_()
    out = function(x)
    return out, torch.autograd.grad(
        out, x, torch.arange(out.numel(), device=x.device).view_as(out).to(out)
    )[0]


@pytest.mark.parametrize("name", make_calls("cpu"))
def test_first_and_second_gradients(device, name):
    x = torch.randn(6, 2, dtype=torch.float64, device=device, requires_grad=True)
    assert torch.autograd.gradcheck(make_calls(device)[name], x)
    assert torch.autograd.gradgradcheck(make_calls(device)[name], x)


def test_operators_pass_opcheck(device):
    x = torch.randn(6, 2, device=device, requires_grad=True)
    index = torch.tensor([0, 3, 0, 1, 3, 3], device=device)
    graph = ct.Graph(index, index.flip(0), 6)
    edges = (graph._offsets, graph._edges, False)
    ops = torch.ops.cuprim_torch
    for operator, arguments in [
        (ops.scatter_sum, (x, x.detach().clone().requires_grad_(), index, 6)),
        (ops.untracked_sum, (x.detach(), None, index, 6)),
        (ops.gather, (x, index)),
        (ops.argmax, (x.detach(), index, 4)),
        (ops.softmax, (x, index, 4)),
        (ops.logsumexp, (x, index, 4)),
        (ops.segment_numbers, (index.sort().values, 4)),
        (ops.propagate, (x, x, *edges)),
        (ops.edge_dots, (x, x, *edges, 2)),
    ]:
        assert set(torch.library.opcheck(operator.default, arguments).values()) == {"SUCCESS"}


def test_everything_compiles_as_one_graph(device):
    calls = make_calls(device)
    x = torch.randn(6, 2, device=device)
    compiled = torch.compile(lambda x: run_all(calls, x), fullgraph=True)
    assert_close(with_gradient(compiled, x), with_gradient(lambda x: run_all(calls, x), x))


@pytest.mark.parametrize("has_size", [True, False])
@pytest.mark.parametrize("function", [ct.scatter_sum, ct.scatter_mean, ct.scatter_softmax])
def test_sizes_may_change_under_the_compiler(device, function, has_size):
    def call(x, index):
        return function(x, index, 0, dim_size=len(x) if has_size else None)

    torch.compiler.reset()
    compiled = torch.compile(call, fullgraph=True, dynamic=True, backend="aot_eager")
    for count in (20, 31):
        x, index = (
            torch.randn(count, 3, 2, device=device),
            torch.randint(9, (count,), device=device),
        )
        assert_close(
            with_gradient(lambda x, i=index: compiled(x, i), x),
            with_gradient(lambda x, i=index: call(x, i), x),
        )


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_autocast_changes_nothing(device, dtype):
    calls = make_calls(device)
    x = torch.randn(6, 2, device=device, dtype=dtype)
    with torch.autocast(device, torch.bfloat16):
        inside = [call(x) for call in calls.values()]
    for got, call in zip(inside, calls.values(), strict=True):
        assert got.dtype == dtype
        assert_same_bits(got, call(x))


def test_nothing_waits_and_all_replays_from_a_cuda_graph(gpu):
    calls = make_calls(gpu)
    x = torch.randn(6, 2, device=gpu)
    # So large a scatter takes scratch memory.
    rows, index = (
        wide_values(300_000, 16, device=gpu),
        torch.randint(50_000, (300_000,), device=gpu),
    )

    def step():
        return *with_gradient(lambda x: run_all(calls, x), x), ct.scatter_sum(
            rows, index, 0, dim_size=50_000
        )

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = step()
    for _ in range(2):
        x.normal_(), rows.normal_()
        graph.replay()
        for got, wanted in zip(captured, step(), strict=True):
            assert_same_bits(got, wanted)


def test_the_current_stream_and_allocator_are_used(gpu):
    rows, index = torch.zeros(300_000, 16, device=gpu), torch.arange(300_000, device=gpu) % 50_000
    torch.cuda.synchronize()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)
        sums = ct.scatter_sum(rows.fill_(1), index, 0, dim_size=50_000)
        assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated() > before
        assert (sums == 6).all()


def test_the_next_call_raises_a_bad_index_and_the_rest_were_applied(gpu):
    x, index = torch.ones(3, device=gpu, requires_grad=True), torch.tensor([1, 7, 1], device=gpu)
    sums = ct.scatter_sum(x, index, dim_size=2)
    assert sums.tolist() == [0, 2]
    with pytest.raises(IndexError, match="index 7 at position 1"):
        ct.scatter_sum(x, index * 0, dim_size=2)
    assert torch.autograd.grad(sums.sum(), x)[0].tolist() == [1, 0, 1]
    with pytest.raises(IndexError):
        ct.check()


def test_the_example_trains_to_the_same_weights_with_its_edges_permuted():
    script = Path(__file__).parents[2] / "examples/pytorch/train.py"
    hashes = [
        subprocess.check_output([sys.executable, script, *options], text=True).split()[-1]
        for options in ([], ["--permute"], ["--bf16"], ["--bf16", "--permute"])
    ]
    assert hashes[0] == hashes[1] != hashes[2] == hashes[3]
