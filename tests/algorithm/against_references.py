"""Usage: against_references.py BRIDGE cpu|gpu.

Compares variances, logsumexps, softmaxes and binned counts with NumPy's, and on the GPU also with
those of SciPy and PyTorch if they are installed.
"""

import ctypes
import importlib.util
import os
import sys

import numpy as np

bridge = ctypes.CDLL(sys.argv[1])
on_gpu = sys.argv[2] == "gpu"
if on_gpu and bridge.gpu_count() == 0:
    print("No GPU found.")
    sys.exit(1 if os.environ.get("CUPRIM_REQUIRE_GPU") == "1" else 77)
np.seterr(all="ignore")
random = np.random.default_rng(1)
UNTOUCHED = 7


class Span(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("size", ctypes.c_size_t)]


def call(function, *arguments):
    spans = [Span(a.ctypes.data, a.size) if isinstance(a, np.ndarray) else a for a in arguments]
    function(on_gpu, *spans)


def numpy_exponentials(values):
    shares = np.exp(values - values.max(axis=0))
    return np.logaddexp.reduce(values, axis=0), shares / shares.sum(axis=0)


def other_exponentials(values):
    total = special.logsumexp(values, axis=0)
    if not np.isfinite(total).all():
        return total, special.softmax(values, axis=0)
    tensor = torch.from_numpy(values)
    return torch.logsumexp(tensor, 0).numpy(), torch.softmax(tensor, 0).numpy()


variances = [lambda values, ddof: np.var(values, ddof=ddof)]
exponentials = [numpy_exponentials]
if on_gpu and all(importlib.util.find_spec(name) for name in ("scipy", "torch")):
    import torch
    from scipy import special

    variances.append(lambda values, ddof: torch.from_numpy(values).var(correction=ddof).item())
    exponentials.append(other_exponentials)


def cases():
    """Gives whether to use segments, the bins, their offsets or indices, and each one's positions."""
    for count, bins in [(20_000, 40), (300, 100_000), (50_000, 1)]:
        indices = (random.random(count) ** 3 * bins).astype(np.int32)
        for as_segments in (False, True):
            if as_segments:
                indices.sort()
            offsets = np.searchsorted(indices, np.arange(bins + 1)).astype(np.int32)
            members = {b: np.flatnonzero(indices == b) for b in np.unique(indices)}
            yield as_segments, count, bins, offsets if as_segments else indices, members


for as_segments, count, bins, where, members in cases():
    for ddof, offset in [(0, 0), (1, 1e9), (3, -1e15)]:
        distances = random.integers(-1000, 1000, count) / 8
        got = np.full(bins, UNTOUCHED, np.float64)
        call(bridge.variance, as_segments, where, distances + offset, got, ddof)
        for reference in variances:
            expected = np.full(bins, UNTOUCHED, np.float64)
            for b, positions in members.items():
                if positions.size > ddof:
                    expected[b] = reference(distances[positions], ddof)
            np.testing.assert_allclose(got, expected, rtol=1e-11)

    for width, offset in [(1, 0), (3, 1e4), (8, -1e30)]:
        values = (5 * random.standard_normal((count, width)) + offset).astype(np.float32)
        if bins > 1:
            lists = list(members.values())
            for positions, special_value in zip(lists, [np.inf, -np.inf, np.nan], strict=False):
                values[positions[0], 0] = special_value
            values[lists[3], 0] = -np.inf
            values[lists[4][[0, -1]], 0] = [-np.inf, np.inf]
        shares = values.copy()
        got = np.full((bins, width), UNTOUCHED, np.float32)
        call(bridge.exponentials, as_segments, where, shares, got, width)
        shift = np.float64(np.float32(offset))
        for reference in exponentials:
            expected = np.full((bins, width), UNTOUCHED, np.float64)
            expected_shares = np.empty_like(values)
            for b, positions in members.items():
                total, expected_shares[positions] = reference(
                    values[positions].astype(float) - shift
                )
                expected[b] = total + shift
            np.testing.assert_allclose(got, expected, rtol=1e-6, atol=1e-4)
            np.testing.assert_allclose(shares, expected_shares, rtol=1e-4, atol=1e-35)

for case in range(30):
    edges = np.unique(
        random.standard_normal(random.choice([2, 5, 300, 20_000])) ** (1 + case % 3 * 4)
    )
    if case % 2:
        edges = np.unique(np.append(edges.astype(np.float32), 0)).astype(np.float64)
    if case % 5 == 0:
        edges = np.concatenate([[-np.inf], edges, [np.inf]])
    near = edges.astype(np.float32)
    noise = random.standard_normal(3_000_000 if case == 0 else 5000)
    odd = [np.nan, -0.0, np.inf, -np.inf, 1e-45, -1e-45]
    parts = [near, np.nextafter(near, -np.inf), np.nextafter(near, np.inf), noise, odd]
    x = np.concatenate(parts).astype(np.float32)
    y = (random.integers(-1, 42, x.size) / 40).astype(np.float32)
    counts = np.zeros((edges.size - 1, 10), np.int64)
    call(bridge.histogram2d, x, edges, y, counts)
    expected, *_ = np.histogram2d(x.astype(float), y.astype(float), [edges, np.linspace(0, 1, 11)])
    np.testing.assert_array_equal(counts, expected)

print("All agree with NumPy" + (", SciPy and PyTorch." if len(variances) > 1 else "."))
