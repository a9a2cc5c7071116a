"""Results that owe nothing to cuprim."""

import itertools
from fractions import Fraction

import torch

FLOATS = [torch.float32, torch.float64, torch.float16, torch.bfloat16]
BITS = {2: torch.int16, 4: torch.int32, 8: torch.int64}


def assert_same_bits(got, expected):
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    word = BITS[got.element_size()]
    assert torch.equal(
        got.detach().cpu().contiguous().view(word), expected.detach().cpu().contiguous().view(word)
    )


def wide_values(*shape, dtype=torch.float32, device="cpu"):
    """Values over six decades, whose plain sums depend on their order."""
    values = torch.randn(shape, dtype=torch.float64) * 10 ** (2 - 6 * torch.rand(shape))
    return values.to(dtype).to(device)


def nearest(terms, dtype):
    """The sum of some floats, rounded once."""
    total = sum(map(Fraction, terms), Fraction())
    guess = torch.tensor(float(total), dtype=torch.float64).to(dtype)
    around = [guess.nextafter(guess.new_tensor(side * torch.inf)) for side in (-1, 1)]
    word = BITS[guess.element_size()]
    return min(
        [guess, *around], key=lambda x: (abs(Fraction(x.item()) - total), x.view(word).item() & 1)
    ).item()


def by_bin(src, index, dim, size, reduce, empty=0, dtype=None):
    """`reduce(values)` of each bin, one element at a time. `index` has the shape of `src`."""
    src, index = src.detach().cpu().movedim(dim, -1), index.cpu().movedim(dim, -1)
    out = torch.full((*src.shape[:-1], size), empty, dtype=dtype or src.dtype)
    for place in itertools.product(*map(range, out.shape)):
        values = src[place[:-1]][index[place[:-1]] == place[-1]]
        if len(values) != 0:
            out[place] = reduce(values)
    return out.movedim(-1, dim)


def exact_sums(src, index, dim, size):
    return by_bin(src, index, dim, size, lambda values: nearest(values.tolist(), src.dtype))
