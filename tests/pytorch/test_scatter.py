"""The functions that follow pytorch_scatter."""

import math

import cuprim_torch as ct
import pytest
import torch
from references import FLOATS, assert_same_bits, by_bin, exact_sums, wide_values
from torch.testing import assert_close

# The shapes of src and of index, the dimension, and the shape of that index as it lies in src.
LAYOUTS = [
    ((40,), (40,), -1, (40,)),
    ((40, 3), (40,), 0, (40, 1)),
    ((3, 40), (40,), 1, (1, 40)),
    ((2, 30, 3), (30,), -2, (1, 30, 1)),
    ((2, 30, 3), (2, 30), 1, (2, 30, 1)),
    ((2, 30, 3), (1, 30, 3), 1, (1, 30, 3)),
    ((30, 2, 2), (30, 2, 2), 0, (30, 2, 2)),
    ((6, 3), (1,), 0, (1, 1)),
    ((0, 3), (0,), 0, (0, 1)),
    ((5, 0), (5,), 0, (5, 1)),
    ((0, 5), (0, 5), 1, (0, 5)),
]
BINS = 7  # of which the last is always empty


def draw(layout, dtype, device):
    shape, index_shape, dim, lying = layout
    # Every other element, so that nothing is contiguous.
    src = wide_values(*shape, 2, dtype=dtype, device=device)[..., 0]
    index = torch.randint(BINS - 1, (*index_shape, 2), device=device)[..., 0]
    return src, index, dim, index.reshape(lying).expand(shape)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_sums_are_exact(device, layout, dtype):
    src, index, dim, full = draw(layout, dtype, device)
    got = ct.scatter_sum(src, index, dim, dim_size=BINS)
    assert got.is_contiguous()
    assert_same_bits(got, exact_sums(src, full, dim, BINS))


def test_a_long_sum_is_that_of_fsum(device):
    src = wide_values(300_000, dtype=torch.float64, device=device)
    index = torch.randint(3, src.shape, device=device, dtype=torch.int32)
    assert ct.scatter_add(src, index).tolist() == [
        math.fsum(src[index == b].tolist()) for b in range(3)
    ]


def deviation(values):
    return ((values - values.mean()).square().sum() / (max(len(values) - 1, 1) + 1e-6)).sqrt()


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_statistics_agree_with_pytorch(device, layout, dtype):
    src, index, dim, full = draw(layout, dtype, device)

    def expect(got, wanted):
        assert got.dtype == dtype
        assert_close(got.cpu(), wanted.to(dtype))

    def of_bins(reduce):
        return by_bin(src.double(), full, dim, BINS, reduce)

    expect(ct.scatter_mean(src, index, dim, dim_size=BINS), of_bins(torch.mean))
    expect(ct.scatter_std(src, index, dim, dim_size=BINS), of_bins(deviation))
    logsumexps = of_bins(lambda values: values.logsumexp(0))
    expect(ct.scatter_logsumexp(src, index, dim, dim_size=BINS), logsumexps)
    logs = src.double().cpu() - logsumexps.gather(dim, full.cpu())
    expect(ct.scatter_log_softmax(src, index, dim), logs)
    expect(ct.scatter_softmax(src, index, dim), logs.exp())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float64, torch.int16])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_extremes_have_their_first_positions(device, layout, dtype):
    src, index, dim, full = draw(layout, dtype, device)
    length = src.shape[dim]
    positions = torch.arange(length).expand(src.movedim(dim, -1).shape).movedim(-1, dim)
    for function, reduce in ((ct.scatter_max, torch.max), (ct.scatter_min, torch.min)):
        values, found = function(src, index, dim, dim_size=BINS)
        wanted = by_bin(src, full, dim, BINS, reduce)
        assert torch.equal(values.cpu(), wanted)
        winners = torch.where(src.cpu() == wanted.gather(dim, full.cpu()), positions, length)
        assert torch.equal(found.cpu(), by_bin(winners, full, dim, BINS, torch.min, length))


def test_integers_are_summed_and_floored(device):
    index = torch.tensor([0, 0, 2, 2], device=device)
    src = torch.tensor([-3, 0, 100, 101], dtype=torch.int8, device=device)
    assert_close(ct.scatter(src, index), src.new_tensor([-3, 0, -55]))
    assert_close(ct.scatter(src, index, reduce="mean"), src.new_tensor([-2, 0, 100]))
    assert_close(ct.segment_csr(src, index.new_tensor([0, 2]), reduce="mean"), src.new_tensor([-1]))
    least = index.new_tensor([-(2**63), 2**62, 2**53 + 1, 2**53])
    assert ct.scatter(least, index, reduce="min").tolist() == [-(2**63), 0, 2**53]


def test_out_takes_part_and_is_returned(device):
    index = torch.tensor([0, 0, 1], device=device)
    src = torch.tensor([1, 2**-24, 3], device=device)

    def run(function, start):
        out = torch.tensor(start, device=device)
        result = function(src, index, out=out)
        assert (result[0] if isinstance(result, tuple) else result) is out
        return result

    assert run(ct.scatter_sum, [2**-24, 1, 5]).tolist() == [1 + 2**-23, 4, 5]
    assert run(ct.scatter_mean, [3.0, 1, 5]).tolist() == [2, 4, 5]
    assert [each.tolist() for each in run(ct.scatter_max, [1.0, 2, -5])] == [[1, 3, -5], [3, 2, 3]]
    assert_close(
        run(ct.scatter_logsumexp, [-math.inf, 3, 5]),
        src.new_tensor([math.log(math.e + 1), 3 + math.log(2), 5]),
    )


def test_hard_values(device):
    index = torch.tensor([0, 0, 1, 1], device=device)
    src = torch.tensor([1e7, 1e7, -math.inf, math.nan], device=device)
    assert_close(ct.scatter_log_softmax(src, index)[:2], src.new_full((2,), -math.log(2)))
    assert ct.scatter_max(src, index)[0][1].isnan()
    # Neither the sum nor the count fits a half.
    halves = torch.full((70_000,), 3, dtype=torch.float16, device=device)
    assert ct.scatter_mean(halves, index.new_zeros(70_000)).item() == 3


@pytest.mark.parametrize("reduce", ["sum", "mean", "min", "max"])
@pytest.mark.parametrize(
    "offsets", [[1, 3, 3, 8], [[0, 2, 5, 9], [2, 2, 4, 7]], [[0, 1, 9, 9]], [4]]
)
def test_segments_agree_with_slices(device, offsets, reduce):
    indptr = torch.tensor(offsets, device=device)
    dim = indptr.dim() - 1
    src = wide_values(2, 9, 3, dtype=torch.float64, device=device)
    got = ct.segment_csr(src if dim else src[0], indptr, reduce=reduce)
    spread = ct.gather_csr(got, indptr, torch.full_like(src if dim else src[0], 5))
    function = {"sum": torch.sum, "mean": torch.mean, "min": torch.amin, "max": torch.amax}[reduce]
    for batch in range(dim + 1):
        ends = indptr.expand(2, -1)[batch].tolist()
        results, items = (got[batch], spread[batch]) if dim else (got, spread)
        wanted = torch.full_like(items, 5)
        for result, begin, end in zip(results, ends[:-1], ends[1:], strict=True):
            assert_close(
                result, function(src[batch, begin:end], 0) if begin < end else src.new_zeros(3)
            )
            wanted[begin:end] = result
        assert torch.equal(items, wanted)


def test_gather_csr_finds_its_size(device):
    indptr = torch.tensor([0, 2, 2, 3], device=device)
    assert ct.gather_csr(indptr.new_tensor([7, 8, 9]).int(), indptr).tolist() == [7, 7, 9]


@pytest.mark.parametrize(
    ("error", "name", "call"),
    [
        (TypeError, "src", lambda x, i: ct.scatter_sum([1.0], i)),
        (RuntimeError, "src", lambda x, i: ct.scatter_sum(x.cfloat(), i, 0)),
        (RuntimeError, "index", lambda x, i: ct.scatter_sum(x, i.float(), 0)),
        (RuntimeError, "index", lambda x, i: ct.scatter_sum(x, i, 1)),
        (RuntimeError, "index", lambda x, i: ct.scatter_sum(x, i.to("meta"), 0)),
        (IndexError, "dim", lambda x, i: ct.scatter_sum(x, i, 2)),
        (RuntimeError, "dim_size", lambda x, i: ct.scatter_sum(x, i, 0, dim_size=-1)),
        (TypeError, "dim_size", lambda x, i: ct.scatter_sum(x, i, 0, dim_size=2.0)),
        (RuntimeError, "out", lambda x, i: ct.scatter_sum(x, i, 0, x.double())),
        (RuntimeError, "out", lambda x, i: ct.scatter_sum(x, i, 0, x[:, :1])),
        (ValueError, "reduce", lambda x, i: ct.scatter(x, i, 0, reduce="median")),
        (ValueError, "src", lambda x, i: ct.scatter_softmax(i, i)),
        (RuntimeError, "indptr", lambda x, i: ct.segment_csr(x, i.expand(2, 3))),
        (RuntimeError, "src", lambda x, i: ct.gather_csr(x, i)),
        (RuntimeError, "dst", lambda x, i: ct.Graph(i, i[:2], 3)),
        (RuntimeError, "x", lambda x, i: ct.Graph(i, i, 4).propagate(x)),
        (RuntimeError, "weight", lambda x, i: ct.Graph(i, i, 3).propagate(x, x)),
        (RuntimeError, "scores", lambda x, i: ct.Graph(i, i, 3).softmax(x[:2])),
    ],
)
def test_an_error_names_its_argument(device, error, name, call):
    with pytest.raises(error, match=f"'{name}'"):
        call(torch.ones(3, 2, device=device), torch.arange(3, device=device))


@pytest.mark.parametrize("bad", [-1, 3, 2**62])
@pytest.mark.parametrize(
    "call",
    [
        lambda x, i: ct.scatter_sum(x, i, 0, dim_size=3),
        lambda x, i: ct.scatter_max(x, torch.stack([i, i], 1), 0, dim_size=3),
        lambda x, i: ct.scatter_softmax(x, i, 0, dim_size=3),
        lambda x, i: ct.segment_csr(x, i.flip(0) + i.new_tensor([0, 1, 0, 0])),
        lambda x, i: ct.Graph(i, i * 0, 3),
        lambda x, i: ct.Graph(i * 0, i, 3),
    ],
)
def test_a_bad_index_is_an_index_error(device, call, bad):
    x = torch.ones(4, 2, device=device)
    with pytest.raises(IndexError):
        call(x, torch.tensor([0, 1, bad, 2], device=device))
        ct.check()
    try:
        ct.check()  # a later kernel of the same call may have met it too
    except IndexError:
        assert device == "cuda"
    assert ct.scatter_sum(x, x.long(), 0).tolist() == [[0, 0], [4, 4]]
