"""Message passing on a graph whose edges stay the same from step to step."""

import math

import torch
from torch import Tensor

from . import _operators as ops
from . import _reductions as reductions
from ._arguments import FLOATS, INDICES, checked_size, require, require_shape
from ._reductions import widened


class Graph:
    """Edges from `src[e]` to `dst[e]`, sorted both ways once.

    Whatever is given or returned for each edge is in the order of `src` and `dst`. No result for a
    node depends on that order.
    """

    def __init__(self, src: Tensor, dst: Tensor, num_nodes: int) -> None:
        require("src", src, INDICES)
        require("dst", dst, INDICES, src.device)
        require_shape("src", src, (src.numel(),))
        require_shape("dst", dst, (src.numel(),))
        self.num_nodes = checked_size("num_nodes", num_nodes)
        self.num_edges = src.numel()
        self._ends = torch.stack([src.long(), dst.long()])
        src, dst = self._ends

        # Each sort keeps the order of the one before among its ties, so only repeated edges keep
        # the caller's.
        order = src.argsort(stable=True)
        nodes = torch.arange(self.num_nodes + 1, device=src.device)
        offsets, edges = [], []
        for far, near in ((src, dst), (dst, src)):
            order = order[near[order].argsort(stable=True)]
            offsets.append(torch.searchsorted(near[order], nodes))
            edges.append(torch.stack([far[order], near[order], order, order.argsort()]))
        self._offsets, self._edges = torch.stack(offsets), torch.stack(edges)
        # Counting is what finds a bad index.
        reductions.counts(src, self.num_nodes)
        self._degrees = reductions.counts(dst, self.num_nodes).clamp(min=1)

    def propagate(self, x: Tensor, weight: Tensor | None = None, reduce: str = "sum") -> Tensor:
        """For each node, the sum, mean, minimum or maximum of `weight[e] * x[src[e]]` over its incoming edges.

        `x` is [nodes, features] or [nodes, heads, features], and `weight` is [edges] or [edges,
        heads]. The result has the shape and type of `x`, with 0 for a node that has no such edge.
        """
        require("x", x, FLOATS, self._ends.device)
        require_shape("x", x, (self.num_nodes, *x.shape[1:3]))
        rows = x.reshape(self.num_nodes, math.prod(x.shape[1:]))
        if weight is not None:
            require("weight", weight, FLOATS, x.device)
            by_head = [(self.num_edges, x.shape[1])] if x.dim() == 3 else []
            require_shape("weight", weight, (self.num_edges,), (self.num_edges, 1), *by_head)
            weight = weight.reshape(self.num_edges, math.prod(weight.shape[1:]))
            if weight.dtype == torch.float64:
                rows = rows.double()
            weight = weight.to(ops.wide_type(rows.dtype))

        if reduce in ("sum", "add"):
            result = ops.propagate(rows, weight, self._offsets, self._edges, False)
        elif reduce == "mean":
            result = (
                ops.propagate(widened(rows), weight, self._offsets, self._edges, False)
                / self._degrees
            )
        else:
            # In the sorted order, a tie goes to the same edge however the caller's are permuted.
            far, near, order, _ = self._edges[0]
            messages = ops.gather(rows, far)
            if weight is not None:
                head_width = rows.shape[1] // max(weight.shape[1], 1)
                messages = messages * ops.gather(weight, order).repeat_interleave(head_width, dim=1)
            result = reductions.reduced(messages, near, self.num_nodes, reduce)
        return result.to(x.dtype).view(x.shape)

    def softmax(self, scores: Tensor) -> Tensor:
        """The softmax of `scores`, which are [edges] or [edges, heads], over each node's incoming edges."""
        require("scores", scores, FLOATS, self._ends.device)
        require_shape("scores", scores, (self.num_edges, *scores.shape[1:2]))
        rows = widened(scores).reshape(self.num_edges, math.prod(scores.shape[1:]))
        return ops.softmax(rows, self._ends[1], self.num_nodes).to(scores.dtype).view(scores.shape)

    def at_src(self, x: Tensor) -> Tensor:
        """`x[src]`, with a reproducible gradient."""
        return self._at(x, self._ends[0])

    def at_dst(self, x: Tensor) -> Tensor:
        """`x[dst]`, with a reproducible gradient."""
        return self._at(x, self._ends[1])

    def _at(self, x: Tensor, ends: Tensor) -> Tensor:
        require("x", x, FLOATS, ends.device)
        require_shape("x", x, (self.num_nodes, *x.shape[1:]))
        return ops.gather(x, ends)
