"""Segments, with pytorch_scatter's arguments.

The last dimension of `indptr` has the offsets, and says along which dimension of `src` they lie.
Those before it broadcast to the same ones of `src`.
"""

import math

import torch
from torch import Tensor

from . import _operators as ops
from . import _reductions as reductions
from ._arguments import INDICES, NUMBERS, checked_size, expanded, require, require_shape, resized
from ._layout import Layout


def _checked_dim(src: Tensor, indptr: Tensor, out: Tensor | None) -> int:
    require("src", src, NUMBERS)
    require("indptr", indptr, INDICES, src.device)
    if out is not None:
        require("out", out, (src.dtype,), src.device)
    if not 1 <= indptr.dim() <= src.dim():
        raise RuntimeError(
            f"'indptr' has {indptr.dim()} dimensions, but 'src' allows 1 to {src.dim()}"
        )
    expanded("indptr", indptr[..., :0].sum(-1), tuple(src.shape[: indptr.dim() - 1]))
    return indptr.dim() - 1


def _layout(shape: tuple[int, ...], indptr: Tensor) -> Layout:
    """For items of this shape. Those that are in no segment go to one more bin."""
    *batch, offsets = indptr.shape
    length, segments, batches = shape[len(batch)], max(offsets - 1, 0), math.prod(batch)
    if batches == 0 or offsets == 0:
        return Layout(shape, indptr.new_zeros((), dtype=torch.int64), len(batch), segments + 1)
    # The batches are laid end to end. Each has its end as an offset, so that none can run over it.
    ended = torch.nn.functional.pad(indptr.long().reshape(batches, offsets), (0, 1), value=length)
    ended = ended + length * torch.arange(batches, device=indptr.device)[:, None]
    numbers = ops.segment_numbers(ended.flatten(), batches * length) % (offsets + 1)
    return Layout(shape, numbers.clamp(max=segments).view(*batch, length), len(batch), segments + 1)


def segment_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum"
) -> Tensor:
    """The sum, mean, minimum or maximum of each segment, or 0 if it is empty. `out` is overwritten."""
    dim = _checked_dim(src, indptr, out)
    segments = max(indptr.shape[-1] - 1, 0)
    if out is not None:
        require_shape("out", out, resized(src, dim, segments))
    layout = _layout(tuple(src.shape), indptr)
    rows = reductions.reduced(layout.rows(src), layout.index, layout.bins, reduce)
    result = layout.restored(rows[: segments * layout.spread], segments)
    return result if out is None else out.copy_(result)


def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Gives each item its segment's element of `src`. With no `out`, it waits for the last offset."""
    dim = _checked_dim(src, indptr, out)
    segments = max(indptr.shape[-1] - 1, 0)
    require_shape("src", src, resized(src, dim, segments))
    if out is not None:
        length = out.shape[dim] if out.dim() == src.dim() else 0
        require_shape("out", out, resized(src, dim, length))
    else:
        length = checked_size("indptr", indptr.flatten()[-1]) if indptr.numel() != 0 else 0
    layout = _layout(resized(src, dim, length), indptr)
    table = torch.nn.functional.pad(layout.rows(src), (0, 0, 0, layout.spread))
    rows = reductions.gather(table, layout.index)
    if out is None:
        return layout.restored(rows, length)
    is_outside = layout.index[:, None] >= segments * layout.spread
    return out.copy_(layout.restored(torch.where(is_outside, layout.rows(out), rows), length))
