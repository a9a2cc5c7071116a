"""The scatters, with pytorch_scatter's arguments.

Each reduces `src` along `dim` into the bins that `index` names. `index` broadcasts to `src`: one of
a single dimension lies along `dim`, and any other lacks only the last dimensions. The result has
`dim_size` bins, or those of `out`. With neither, the call waits to find the greatest index. What
`out` holds takes part in the reduction, and it is overwritten and returned.
"""

import torch
from torch import Tensor

from . import _operators as ops
from . import _reductions as reductions
from ._arguments import INDICES, NUMBERS, checked_size, require, require_shape, resized
from ._layout import Layout
from ._reductions import widened


def _checked(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None
) -> tuple[int, int]:
    """Checks the arguments, and gives the dimension and the number of bins along it."""
    require("src", src, NUMBERS)
    require("index", index, INDICES, src.device)
    shape = src.shape
    if not -len(shape) <= dim < len(shape):
        raise IndexError(
            f"'dim' is {dim}, which is out of range for a 'src' of shape {list(shape)}"
        )
    dim %= len(shape)
    if out is not None:
        require("out", out, (src.dtype,), src.device)
        size = out.shape[dim] if out.dim() == len(shape) else 0
        require_shape("out", out, resized(src, dim, size))
    elif dim_size is not None:
        size = checked_size("dim_size", dim_size)
    else:
        size = (
            checked_size("index", index.max().long().clamp(min=-1) + 1) if index.numel() != 0 else 0
        )
    return dim, size


def _as_rows(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, size: int
) -> tuple[Layout, Tensor, Tensor | None]:
    layout = Layout(tuple(src.shape), index, dim, size)
    return layout, layout.rows(src), None if out is None else layout.rows(out)


def _prepare(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None
) -> tuple[Layout, Tensor, Tensor | None]:
    """Checks the arguments, and gives the rows of `src` and of `out`."""
    dim, size = _checked(src, index, dim, out, dim_size)
    return _as_rows(src, index, dim, out, size)


def _prepare_floats(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None
) -> tuple[Layout, Tensor, Tensor | None]:
    """The same for a statistic, whose rows are at least floats."""
    layout, rows, start = _prepare(src, index, dim, out, dim_size)
    if not src.is_floating_point():
        raise ValueError(f"'src' must have a floating-point dtype, not {src.dtype}")
    return layout, widened(rows), None if start is None else widened(start)


def _result(layout: Layout, rows: Tensor, out: Tensor | None) -> Tensor:
    result = layout.restored(rows, layout.size)
    return result if out is None else out.copy_(result)


def scatter_sum(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    """The exact sum of each bin, rounded once."""
    dim, size = _checked(src, index, dim, out, dim_size)
    if dim == 0 and out is None and index.shape == src.shape[:1] and index.dtype == torch.int64:
        return reductions.total(src, None, index, size)  # they are rows already
    layout, rows, start = _as_rows(src, index, dim, out, size)
    return _result(layout, reductions.total(rows, start, layout.index, layout.bins), out)


scatter_add = scatter_sum


def scatter_mean(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    """The exact sum over the count, which for integers is rounded down. An empty bin gives 0."""
    layout, rows, start = _prepare(src, index, dim, out, dim_size)
    return _result(layout, reductions.mean(rows, start, layout.index, layout.bins), out)


def _extreme(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None, largest: bool
) -> tuple[Tensor, Tensor]:
    layout, rows, start = _prepare(src, index, dim, out, dim_size)
    values, found = reductions.extreme(rows, start, layout.index, layout.bins, largest)
    positions = torch.where(found < 0, layout.length, found // max(layout.spread, 1))
    return _result(layout, values, out), _result(layout, positions, None)


def scatter_max(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Each bin's greatest value and its first position. An empty bin gives 0 and `src.size(dim)`."""
    return _extreme(src, index, dim, out, dim_size, True)


def scatter_min(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> tuple[Tensor, Tensor]:
    """As `scatter_max`, for the least value."""
    return _extreme(src, index, dim, out, dim_size, False)


def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """The values that `scatter_sum`, `scatter_mean`, `scatter_min` or `scatter_max` gives."""
    if reduce in ("sum", "add"):
        return scatter_sum(src, index, dim, out, dim_size)
    if reduce == "mean":
        return scatter_mean(src, index, dim, out, dim_size)
    if reduce in ("min", "max"):
        layout, rows, start = _prepare(src, index, dim, out, dim_size)
        values, _ = reductions.extreme(rows, start, layout.index, layout.bins, reduce == "max")
        return _result(layout, values, out)
    raise reductions.unknown_reduction(reduce)


def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    """The standard deviation of each bin. As in pytorch_scatter, 1e-6 is added to the count."""
    layout, rows, start = _prepare(src, index, dim, out, dim_size)
    dtype = src.dtype if src.is_floating_point() else torch.get_default_dtype()
    rows = rows.to(ops.wide_type(dtype))
    counts = reductions.counts(layout.index, layout.bins).clamp(min=1)
    means = ops.scatter_sum(rows, None, layout.index, layout.bins) / counts
    distances = rows - ops.gather(means, layout.index)
    start = None if start is None else start.to(rows.dtype)
    squares = ops.scatter_sum(distances * distances, start, layout.index, layout.bins)
    variances = squares / ((counts - int(unbiased)).clamp(min=1).to(rows.dtype) + 1e-6)
    # The root has no finite gradient at 0.
    is_zero = variances == 0
    return _result(
        layout, variances.masked_fill(is_zero, 1).sqrt().masked_fill(is_zero, 0).to(dtype), out
    )


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """`log(sum(exp(src)))` of each bin. An empty bin gives 0. `eps` is not needed, and is ignored."""
    layout, rows, start = _prepare_floats(src, index, dim, out, dim_size)
    index = layout.index
    if start is not None:
        rows = torch.cat([rows, start])
        index = torch.cat([index, torch.arange(layout.bins, device=index.device)])
    return _result(layout, ops.logsumexp(rows, index, layout.bins).to(src.dtype), out)


def scatter_softmax(
    src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None
) -> Tensor:
    """The softmax of each item within its bin."""
    layout, rows, _ = _prepare_floats(src, index, dim, None, dim_size)
    return layout.restored(
        ops.softmax(rows, layout.index, layout.bins).to(src.dtype), layout.length
    )


def scatter_log_softmax(
    src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12, dim_size: int | None = None
) -> Tensor:
    """The logarithm of `scatter_softmax`. `eps` is not needed, and is ignored."""
    layout, rows, _ = _prepare_floats(src, index, dim, None, dim_size)

    def logsumexp_of_own_bin(values: Tensor) -> Tensor:
        return ops.gather(ops.logsumexp(values, layout.index, layout.bins), layout.index)

    # A large logsumexp is rounded coarsely, so a second one, near zero, takes away its error.
    rows = rows - logsumexp_of_own_bin(rows.detach())
    return layout.restored((rows - logsumexp_of_own_bin(rows)).to(src.dtype), layout.length)
