"""Puts exact sums in the place of PyTorch's own accumulating scatters.

Each replacement gives None for arguments that it cannot take, wrong ones included, and those go to
PyTorch's kernel.
"""

import contextlib
import math
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from ._arguments import FLOATS, INDICES, resized
from ._layout import Layout
from ._operators import add_to


def _can_add(out: Tensor, src: Tensor, *indices: Tensor) -> bool:
    return (
        out.dtype in FLOATS
        and src.dtype == out.dtype
        and all(index.dtype in INDICES for index in indices)
        and all(tensor.device == out.device for tensor in (src, *indices))
        and out.dim() != 0
    )


def _add_along(out: Tensor, dim: int, index: Tensor, src: Tensor) -> None:
    layout = Layout(tuple(src.shape), index, dim, out.shape[dim])
    rows = layout.rows(out).contiguous()
    if src.untyped_storage().data_ptr() == out.untyped_storage().data_ptr():
        src = src.clone()
    add_to(rows, layout.index, layout.rows(src))
    if rows.data_ptr() != out.data_ptr():
        out.copy_(layout.restored(rows, layout.size))


def _index_add(
    out: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Any = 1
) -> Tensor | None:
    if not (_can_add(out, source, index) and -out.dim() <= dim < out.dim() and index.dim() <= 1):
        return None
    dim %= out.dim()
    if source.shape != resized(out, dim, index.numel()):
        return None
    _add_along(out, dim, index.flatten(), source if alpha == 1 else source * alpha)
    return out


def _scatter_add(out: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor | None:
    if not (
        _can_add(out, src, index) and -out.dim() <= dim < out.dim() == src.dim() == index.dim()
    ):
        return None
    dim %= out.dim()
    # The index may cover only a corner of the others.
    sizes = list(enumerate(index.shape))
    if any(size > src.shape[d] or (d != dim and size > out.shape[d]) for d, size in sizes):
        return None
    corner = out[tuple(slice(None if d == dim else size) for d, size in sizes)]
    _add_along(corner, dim, index, src[tuple(slice(size) for size in index.shape)])
    return out


def _index_put(
    out: Tensor,
    indices: list[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
    unsafe: bool = False,
) -> Tensor | None:
    if not accumulate:
        return None
    by_dim: list[Tensor | None] = []
    for index in indices:
        if index is None or index.dtype not in (torch.bool, torch.uint8):
            by_dim.append(None if index is None else index.to(out.device))
        elif index.dim() != 0 and index.shape == out.shape[len(by_dim) :][: index.dim()]:
            by_dim += index.to(out.device).nonzero().unbind(1)
        else:
            return None
    given = {d: index for d, index in enumerate(by_dim) if index is not None}
    values = values.to(out.device) if values.dim() == 0 else values
    if not (given and len(by_dim) <= out.dim() and _can_add(out, values, *given.values())):
        return None

    # The indexed dimensions become one. In `values` theirs stand in their place if they are
    # neighbours, and otherwise first.
    others = [d for d in range(out.dim()) if d not in given]
    rest = [out.shape[d] for d in others]
    before = min(given) if max(given) - min(given) < len(given) else 0
    try:
        items = torch.broadcast_shapes(*(index.shape for index in given.values()))
        values = values.expand(*rest[:before], *items, *rest[before:])
    except RuntimeError:
        return None
    bins = torch.zeros(items, dtype=torch.int64, device=out.device)
    for d, index in given.items():
        size = out.shape[d]
        is_valid = (bins >= 0) & (index >= -size) & (index < size)
        bins = torch.where(is_valid, bins * size + index % max(size, 1), -1)
    moved = out.permute(*given, *others)
    sums = moved.reshape(math.prod(moved.shape[: len(given)]), *rest)
    terms = values.movedim(list(range(before, before + len(items))), list(range(len(items))))
    _add_along(sums, 0, bins.flatten(), terms.reshape(bins.numel(), *rest))
    if sums.data_ptr() != out.data_ptr():
        moved.copy_(sums.view(moved.shape))
    return out


def _embedding_gradient(
    grad: Tensor, indices: Tensor, num_weights: int, padding_idx: int, scale_grad_by_freq: bool
) -> Tensor | None:
    if not (_can_add(grad, grad, indices) and grad.shape[:-1] == indices.shape):
        return None
    index = indices.flatten().long()
    rows = grad.reshape(index.numel(), grad.shape[-1])
    if scale_grad_by_freq:
        rows = (
            rows / add_to(index.new_zeros(num_weights), index, torch.ones_like(index))[index, None]
        )
    out = add_to(grad.new_zeros((num_weights, grad.shape[-1])), index, rows)
    if 0 <= padding_idx < num_weights:
        out[padding_idx].zero_()
    return out


_Kernel = Callable[..., Tensor | None]


def _on_a_copy(in_place: _Kernel) -> _Kernel:
    """The form of an operator that leaves its first argument alone."""

    def kernel(
        start: Tensor, *args: Any, out: Tensor | None = None, **options: Any
    ) -> Tensor | None:
        if out is not None and (out.dtype != start.dtype or out.device != start.device):
            return None
        result = in_place(start.clone(), *args, **options) if start.dtype in FLOATS else None
        return result if out is None or result is None else out.resize_(result.shape).copy_(result)

    return kernel


_KERNELS: dict[str, _Kernel] = {
    "index_add_": _index_add,
    "index_add": _on_a_copy(_index_add),
    "index_add.out": _on_a_copy(_index_add),
    "scatter_add_": _scatter_add,
    "scatter_add": _on_a_copy(_scatter_add),
    "scatter_add.out": _on_a_copy(_scatter_add),
    "_index_put_impl_": _index_put,
    "embedding_dense_backward": _embedding_gradient,
}


def _override(library: torch.library.Library, name: str, device: str) -> None:
    original = torch.library.get_kernel(f"aten::{name}", device)

    def kernel(keys: Any, *args: Any, **options: Any) -> Any:
        result = _KERNELS[name](*args, **options)
        return original.call_boxed(keys, *args, **options) if result is None else result

    library.impl(name, kernel, device, with_keyset=True)


_lock = threading.Lock()
_entries: list[torch.library.Library] = []  # one for each block that is open, all the same


@contextlib.contextmanager
def exact() -> Iterator[None]:
    """Makes `index_add`, `scatter_add`, accumulating `index_put` and `embedding`'s gradient exact.

    It holds for the whole process, since backward passes run on threads of their own.
    """
    with _lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        _entries.append(_entries[0] if _entries else torch.library.Library("aten", "IMPL"))
        if len(_entries) == 1:
            for name in _KERNELS:
                for device in ("CPU", "CUDA") if torch.backends.cuda.is_built() else ("CPU",):
                    _override(_entries[0], name, device)
    try:
        yield
    finally:
        with _lock:
            library = _entries.pop()
            if not _entries:
                library._destroy()
