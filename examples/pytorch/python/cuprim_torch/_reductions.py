"""Reductions of the rows of a matrix into bins, which the public functions share."""

import torch
from torch import Tensor

from . import _operators as ops
from ._operators import wide_type


def widened(tensor: Tensor) -> Tensor:
    return tensor.to(wide_type(tensor.dtype))


def counts(index: Tensor, bins: int) -> Tensor:
    """A column that has the number of items in each bin."""
    return ops.scatter_sum(index.new_ones((index.shape[0], 1)), None, index, bins)


def gather(table: Tensor, index: Tensor) -> Tensor:
    if table.is_floating_point():
        return ops.gather(table, index)
    return ops.gather(widened(table), index).to(table.dtype)


def _wide_total(src: Tensor, start: Tensor | None, index: Tensor, bins: int) -> Tensor:
    return ops.scatter_sum(widened(src), None if start is None else widened(start), index, bins)


def total(src: Tensor, start: Tensor | None, index: Tensor, bins: int) -> Tensor:
    if src.is_floating_point():
        is_tracked = src.requires_grad or start is not None
        return (ops.scatter_sum if is_tracked else ops.untracked_sum)(src, start, index, bins)
    return _wide_total(src, start, index, bins).to(src.dtype)


def mean(
    src: Tensor, start: Tensor | None, index: Tensor, bins: int, rounding: str = "floor"
) -> Tensor:
    """`rounding` is for integers."""
    sums = _wide_total(src, start, index, bins)
    mode = None if src.is_floating_point() else rounding
    return sums.div(counts(index, bins).clamp(min=1), rounding_mode=mode).to(src.dtype)


def extreme(
    src: Tensor, start: Tensor | None, index: Tensor, bins: int, largest: bool
) -> tuple[Tensor, Tensor]:
    """The extreme of each bin, and its row. That is -1 where no item beats `start`, or there is none."""
    keys = widened(src.detach())
    if not largest:
        keys = -keys if keys.is_floating_point() else ~keys
    rows = ops.argmax(keys, index, bins)
    width = src.shape[1]
    if src.shape[0] == 0:  # empty bins read the first row
        src = torch.cat([src, src.new_zeros((1, width))])
    cells = rows.clamp(min=0) * width + torch.arange(width, device=src.device)
    values = gather(src.reshape(src.numel(), 1), cells.flatten()).view(bins, width)
    if start is None:
        return values.masked_fill(rows < 0, 0), rows
    wins = (rows >= 0) & ((values > start if largest else values < start) | values.isnan())
    return torch.where(wins, values, start), torch.where(wins, rows, -1)


def reduced(src: Tensor, index: Tensor, bins: int, reduce: str) -> Tensor:
    """With 0 for an empty bin. A mean of integers is rounded toward zero."""
    if reduce in ("sum", "add"):
        return total(src, None, index, bins)
    if reduce == "mean":
        return mean(src, None, index, bins, "trunc")
    if reduce in ("min", "max"):
        return extreme(src, None, index, bins, reduce == "max")[0]
    raise unknown_reduction(reduce)


def unknown_reduction(reduce: str) -> ValueError:
    return ValueError(f"'reduce' must be 'sum', 'add', 'mean', 'min' or 'max', not {reduce!r}")
