import cuprim_torch as ct
import pytest
import torch
from references import FLOATS, assert_same_bits, exact_sums, wide_values
from torch.testing import assert_close

NODES, EDGES = 12, 150


def draw_ends(device, edges=EDGES):
    """The last node has no edges."""
    return torch.randint(NODES - 1, (2, edges), device=device)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("features", "heads"), [((5,), None), ((4,), ()), ((2, 3), (2,)), ((3, 4), ())]
)
def test_propagate_sums_its_products_exactly(device, dtype, features, heads):
    src, dst = draw_ends(device)
    x = wide_values(NODES, *features, dtype=dtype, device=device)
    # Products with these need no rounding in the wider type.
    weight = (
        None if heads is None else torch.randint(-2, 3, (EDGES, *heads), device=device).to(dtype)
    )
    messages = x[src]
    if weight is not None:
        messages = messages * weight.view(*weight.shape, *[1] * (x.dim() - weight.dim()))
    index = dst.view(-1, *[1] * len(features)).expand_as(messages)
    assert_same_bits(
        ct.Graph(src, dst, NODES).propagate(x, weight), exact_sums(messages, index, 0, NODES)
    )


@pytest.mark.parametrize("edges", [EDGES, 0])
@pytest.mark.parametrize("reduce", ["sum", "mean", "min", "max"])
def test_an_attention_layer_and_its_gradients_agree_with_pytorch(device, reduce, edges):
    src, dst = draw_ends(device, edges)
    graph = ct.Graph(src, dst, NODES)
    x = torch.randn(NODES, 2, 3, dtype=torch.float64, device=device, requires_grad=True)
    bias = torch.randn(edges, 2, dtype=torch.float64, device=device, requires_grad=True)
    got = graph.propagate(
        x, graph.softmax(graph.at_src(x[..., 0]) * graph.at_dst(x[..., 1]) + bias), reduce
    )

    shares = (x[src, :, 0] * x[dst, :, 1] + bias).exp()
    messages = x[src] * (shares / x.new_zeros(NODES, 2).index_add(0, dst, shares)[dst])[..., None]
    name = {"min": "amin", "max": "amax"}.get(reduce, reduce)
    index = dst[:, None, None].expand_as(messages)
    wanted = torch.zeros_like(x).scatter_reduce(0, index, messages, name, include_self=False)
    assert_close(got, wanted)
    grad = torch.randn_like(x)
    assert_close(
        torch.autograd.grad(got, (x, bias), grad), torch.autograd.grad(wanted, (x, bias), grad)
    )


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("reduce", ["sum", "max"])
def test_no_bit_depends_on_the_order_of_the_edges_or_on_the_device(device, dtype, reduce):
    ends = torch.randint(100, (2, 20_000)).unique(dim=1)
    x, grad = wide_values(2, 100, 4, 8, dtype=dtype)
    scores = torch.randn(ends.shape[1], 4).to(dtype)

    def run(order, place):
        graph = ct.Graph(*ends[:, order].to(place), 100)
        inputs = x.relu().to(place).requires_grad_(), scores[order].to(place).requires_grad_()
        out = graph.propagate(
            inputs[0], graph.softmax(inputs[1]) if reduce == "sum" else None, reduce
        )
        of_x, of_scores = torch.autograd.grad(out, inputs, grad.to(place), materialize_grads=True)
        return out, of_x, of_scores.cpu()[order.argsort()]

    count = ends.shape[1]
    for got, wanted in zip(
        run(torch.randperm(count), device), run(torch.arange(count), "cpu"), strict=True
    ):
        assert_same_bits(got, wanted)
