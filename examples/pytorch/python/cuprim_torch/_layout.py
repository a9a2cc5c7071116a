"""Restates a scatter along any dimension as one of the rows of a matrix."""

import math

import torch
from torch import Tensor

from ._arguments import expanded


class Layout:
    """A tensor's dimensions go in this order: `dim`, those along which the index varies, and the rest.

    The first two kinds number the rows, and the rest are the columns. So each of the `length`
    positions along `dim` becomes `spread` rows, and so does each of the `size` bins.
    """

    def __init__(self, shape: tuple[int, ...], index: Tensor, dim: int, size: int) -> None:
        others = [d for d in range(len(shape)) if d != dim]
        varying: list[int] = []
        if index.dim() != 1 or index.shape[0] != shape[dim]:
            index = expanded("index", index[(None,) * dim] if index.dim() == 1 else index, shape)
            varying = [
                d for d in others if shape[d] == 0 or (shape[d] > 1 and index.stride(d) != 0)
            ]
            others = [d for d in others if d not in varying]
            index = index.permute(dim, *varying, *others)
            for _ in others:
                index = index[..., 0]
        self.order = [dim, *varying, *others]
        self.rest = [shape[d] for d in self.order[1:]]
        self.length, self.size = shape[dim], size
        self.spread = math.prod(self.rest[: len(varying)])
        self.width = math.prod(self.rest[len(varying) :])
        self.bins = size * self.spread
        self.index = index if index.dtype == torch.int64 else index.long()
        if varying:
            # A bad index stays bad, and cannot overflow.
            firsts = self.index.clamp(-1, size).reshape(self.length, self.spread) * self.spread
            self.index = (firsts + torch.arange(self.spread, device=index.device)).flatten()
        self.is_matrix = len(shape) == 2 and dim == 0 and not varying

    def rows(self, tensor: Tensor) -> Tensor:
        if self.is_matrix:
            return tensor
        return tensor.permute(self.order).reshape(
            tensor.shape[self.order[0]] * self.spread, self.width
        )

    def restored(self, rows: Tensor, size: int) -> Tensor:
        """The tensor that has these rows, and `size` along `dim`."""
        if self.is_matrix:
            return rows
        back = [self.order.index(d) for d in range(len(self.order))]
        return rows.reshape(size, *self.rest).permute(back).contiguous()
