"""PyTorch's own scatters under `exact()`."""

import cuprim_torch as ct
import pytest
import torch
from references import FLOATS, assert_same_bits, exact_sums, wide_values
from torch.nn.functional import embedding
from torch.testing import assert_close


def gradient(read, zeros, src):
    table = zeros.requires_grad_()
    return torch.autograd.grad(read(table), table, src)[0]


# Each adds the rows of `src` to those of `zeros`.
SUMS = {
    "index_add_": lambda zeros, index, src: zeros.index_add_(0, index, src),
    "index_add": lambda zeros, index, src: zeros.t().index_add(-1, index.int(), src.t()).t(),
    "index_add.out": lambda zeros, index, src: torch.index_add(
        zeros, 0, index, src, out=src.new_empty(0)
    ),
    "scatter_add_": lambda zeros, index, src: zeros.scatter_add_(
        0, index[:, None].expand_as(src), src
    ),
    "scatter_add": lambda zeros, index, src: zeros.scatter_add(0, index[:, None].repeat(1, 3), src),
    "index_put": lambda zeros, index, src: zeros.index_put((index - 5,), src, accumulate=True),
    "indexing": lambda zeros, index, src: gradient(lambda table: table[index], zeros, src),
    "index_select": lambda zeros, index, src: gradient(
        lambda table: table.index_select(0, index), zeros, src
    ),
    "gather": lambda zeros, index, src: gradient(
        lambda table: table.gather(0, index[:, None].expand_as(src)), zeros, src
    ),
    "embedding": lambda zeros, index, src: gradient(
        lambda table: embedding(index, table), zeros, src
    ),
}


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", SUMS)
def test_each_accumulating_scatter_is_exact(device, name, dtype):
    src, index = (
        wide_values(400, 3, dtype=dtype, device=device),
        torch.randint(5, (400,), device=device),
    )
    with ct.exact():
        got = SUMS[name](src.new_zeros(5, 3), index, src)
    assert_same_bits(got, exact_sums(src, index[:, None].expand_as(src), 0, 5))


def put(x, where, values):
    return torch.ops.aten.index_put(x, where, values, True)


@pytest.mark.parametrize(
    "call",
    [
        lambda x, i: x.index_add(1, i, x[:, i], alpha=-2),
        lambda x, i: x[:, ::2].index_add_(0, i[0], x[:1, ::2].clone()),
        lambda x, i: x.scatter_add(2, i.view(2, 1, 2), x),
        lambda x, i: x.permute(2, 0, 1).scatter_add_(1, i.view(1, 4, 1), x.clone()),
        lambda x, i: put(x, [None, i, i.flip(0)], x[:, 0, :4]),
        lambda x, i: put(x, [i[:, None], None, i], x[0, :, 0]),
        lambda x, i: put(x, [None, None, i.cpu()], torch.tensor(2.0, dtype=x.dtype)),
        lambda x, i: put(x, [x[..., 0] > 0], x[0, 0]),
        lambda x, i: put(x, [i[:0]], x[0]),
        lambda x, i: gradient(
            lambda t: embedding(i.view(2, 2), t, 2, scale_grad_by_freq=True),
            x[0].clone(),
            x[:2, :2],
        ),
        # These go to PyTorch.
        lambda x, i: x.index_put((i[:2],), x[0]),
        lambda x, i: x.long().index_add(0, i, x.long()),
        lambda x, i: x.cdouble().scatter_add(0, i.view(4, 1, 1), x.cdouble()),
        lambda x, i: x[0, 0, 0].index_add(0, i[:1] * 0, x[1, 1, 1]),
    ],
)
def test_other_arguments_give_what_pytorch_does(device, call):
    x = torch.randn(4, 5, 6, dtype=torch.float64, device=device)
    index = torch.tensor([2, 0, 2, 3], device=device)
    with ct.exact():
        got = call(x.clone(), index)
    assert_close(got, call(x.clone(), index))


def test_wrong_arguments_get_their_errors(device):
    x, index = torch.zeros(3, 2, device=device), torch.tensor([0, 3], device=device)
    with ct.exact():
        with pytest.raises(RuntimeError, match="index_add"):
            x.index_add_(0, index, x)
        with pytest.raises(IndexError):
            x.index_put_((index * 0, index), x.new_ones(()), accumulate=True)
            ct.check()
    assert x[1:].count_nonzero() == 0


def test_blocks_nest_and_pytorch_returns_after_the_last():
    def total():
        return (
            torch.zeros(1)
            .index_add_(0, torch.zeros(3, dtype=torch.int64), torch.tensor([1e30, 1, -1e30]))
            .item()
        )

    with pytest.raises(KeyError), ct.exact():
        with ct.exact():
            assert total() == 1
        assert total() == 1
        raise KeyError
    assert total() == 0
