"""The operators that PyTorch sees, each with its shape and its gradient.

They work on matrices, though sums and gathers take rows of any shape. They trust their callers to have checked the types and devices. Gradients are
made of the same operators, so they are reproducible too, and have gradients of their own.

For a graph, `offsets[r]` and `edges[r]` list the edges by target, or with `reverse` by source.
Those edges' four rows are their far ends, their near ends, the position that each had in the
caller's order, and the inverse of that.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._library import call

_library = torch.library.Library("cuprim_torch", "DEF")


def _define(
    schema: str,
    kernel: Callable[..., Tensor],
    shape: Callable[..., Tensor],
    gradient: Callable[..., tuple[Tensor | None, ...]] | None = None,
    saved: Callable[..., tuple[Any, ...]] = lambda inputs, output: inputs,
) -> Callable[..., Tensor]:
    """`gradient(needs, grad, *saved(inputs, output))` gives those of the first few inputs."""
    name = _library.define(schema, tags=torch.Tag.pt2_compliant_tag)
    for device in ("CPU", "CUDA"):
        _library.impl(name, kernel, device)
    operator: Any = getattr(torch.ops.cuprim_torch, name).default
    torch.library.register_fake(operator, shape, lib=_library)

    def save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        kept = saved(inputs, output)
        ctx.save_for_backward(*(each if isinstance(each, Tensor) else None for each in kept))
        ctx.others = [None if isinstance(each, Tensor) else each for each in kept]

    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        assert gradient is not None
        pairs = zip(ctx.saved_tensors, ctx.others, strict=True)
        found = gradient(ctx.needs_input_grad, grad, *(b if a is None else a for a, b in pairs))
        return found + (None,) * (len(ctx.needs_input_grad) - len(found))

    if gradient is not None:
        torch.library.register_autograd(operator, backward, setup_context=save, lib=_library)
    return operator  # type: ignore[no-any-return]


def add_to(out: Tensor, index: Tensor, src: Tensor) -> Tensor:
    """Adds the rows of `src` to those of `out`, which is contiguous, and rounds each sum once."""
    call("cuprim_torch_add", index.contiguous(), src.contiguous(), out)
    return out


def _shape_of_sum(src: Tensor, start: Tensor | None, index: Tensor, bins: int) -> Tensor:
    return src.new_empty((bins, *src.shape[1:]))


def _scatter_sum(src: Tensor, start: Tensor | None, index: Tensor, bins: int) -> Tensor:
    if start is not None:
        return add_to(start.clone(memory_format=torch.contiguous_format), index, src)
    out = _shape_of_sum(src, start, index, bins)
    call("cuprim_torch_sum", index.contiguous(), src.contiguous(), out)
    return out


def _gather(table: Tensor, index: Tensor) -> Tensor:
    out = table.new_zeros((index.shape[0], *table.shape[1:]))
    call("cuprim_torch_gather", index.contiguous(), table.contiguous(), out)
    return out


def _argmax(src: Tensor, index: Tensor, bins: int) -> Tensor:
    out = index.new_empty((bins, src.shape[1]))
    call("cuprim_torch_argmax", index.contiguous(), src.contiguous(), out)
    return out


def _softmax(src: Tensor, index: Tensor, bins: int) -> Tensor:
    out = src.new_zeros(src.shape)
    call(
        "cuprim_torch_softmax", index.contiguous(), src.contiguous(), out, src.new_empty((bins, 0))
    )
    return out


def _softmax_gradient(
    needs: Any, grad: Tensor, out: Tensor, index: Tensor, bins: int
) -> tuple[Tensor]:
    return (out * (grad - gather(scatter_sum(out * grad, None, index, bins), index)),)


def _logsumexp(src: Tensor, index: Tensor, bins: int) -> Tensor:
    out = src.new_zeros((bins, src.shape[1]))
    call("cuprim_torch_logsumexp", index.contiguous(), src.contiguous(), out)
    return out


def _segment_numbers(offsets: Tensor, count: int) -> Tensor:
    out = offsets.new_full((count,), -1)
    call("cuprim_torch_segment_numbers", offsets.contiguous(), out)
    return out


def wide_type(dtype: torch.dtype) -> torch.dtype:
    """The type in which halves and integers are worked on."""
    if not dtype.is_floating_point:
        return torch.int64
    return torch.float64 if dtype == torch.float64 else torch.float32


def _propagate(
    x: Tensor, weight: Tensor | None, offsets: Tensor, edges: Tensor, reverse: bool
) -> Tensor:
    far, _, order, _ = edges[int(reverse)].contiguous()
    if weight is None:
        weight = x.new_ones((far.shape[0], 1), dtype=wide_type(x.dtype))
    else:
        weight = _gather(weight, order)
    out = x.new_zeros(x.shape)
    if out.numel() != 0:
        call(
            "cuprim_torch_propagate",
            offsets[int(reverse)].contiguous(),
            far,
            weight,
            x.contiguous(),
            out,
        )
    return out


def _propagate_gradient(
    needs: Any,
    grad: Tensor,
    x: Tensor,
    weight: Tensor,
    offsets: Tensor,
    edges: Tensor,
    reverse: bool,
) -> tuple[Tensor | None, Tensor | None]:
    return (
        propagate(grad, weight, offsets, edges, not reverse) if needs[0] else None,
        edge_dots(grad, x, offsets, edges, reverse, weight.shape[1]) if needs[1] else None,
    )


def _edge_dots(
    at_near: Tensor, at_far: Tensor, offsets: Tensor, edges: Tensor, reverse: bool, heads: int
) -> Tensor:
    far, near, _, places = edges[int(reverse)].contiguous()
    out = at_near.new_zeros((far.shape[0], heads), dtype=wide_type(at_near.dtype))
    call("cuprim_torch_row_dots", near, at_near.contiguous(), far, at_far.contiguous(), out)
    return _gather(out, places)


def _edge_dots_gradient(
    needs: Any,
    grad: Tensor,
    at_near: Tensor,
    at_far: Tensor,
    offsets: Tensor,
    edges: Tensor,
    reverse: bool,
    heads: int,
) -> tuple[Tensor | None, Tensor | None]:
    return (
        propagate(at_far, grad, offsets, edges, reverse) if needs[0] else None,
        propagate(at_near, grad, offsets, edges, not reverse) if needs[1] else None,
    )


scatter_sum: Callable[..., Tensor] = _define(
    "scatter_sum(Tensor src, Tensor? start, Tensor index, SymInt bins) -> Tensor",
    _scatter_sum,
    _shape_of_sum,
    lambda needs, grad, index: (
        gather(grad, index) if needs[0] else None,
        grad if needs[1] else None,
    ),
    lambda inputs, output: (inputs[2],),
)

# Merely having a gradient would cost a short call a third of its time.
untracked_sum = _define(
    "untracked_sum(Tensor src, Tensor? start, Tensor index, SymInt bins) -> Tensor",
    _scatter_sum,
    _shape_of_sum,
)

gather: Callable[..., Tensor] = _define(
    "gather(Tensor table, Tensor index) -> Tensor",
    _gather,
    lambda table, index: table.new_empty((index.shape[0], *table.shape[1:])),
    lambda needs, grad, index, bins: (scatter_sum(grad, None, index, bins),),
    lambda inputs, output: (inputs[1], inputs[0].shape[0]),
)

# It gives -1 for an empty bin.
argmax = _define(
    "argmax(Tensor src, Tensor index, SymInt bins) -> Tensor",
    _argmax,
    lambda src, index, bins: index.new_empty((bins, src.shape[1])),
)

softmax = _define(
    "softmax(Tensor src, Tensor index, SymInt bins) -> Tensor",
    _softmax,
    lambda src, index, bins: src.new_empty(src.shape),
    _softmax_gradient,
    lambda inputs, output: (output, *inputs[1:]),
)

# It gives 0 for an empty bin.
logsumexp = _define(
    "logsumexp(Tensor src, Tensor index, SymInt bins) -> Tensor",
    _logsumexp,
    lambda src, index, bins: src.new_empty((bins, src.shape[1])),
    lambda needs, grad, src, index, bins: (gather(grad, index) * softmax(src, index, bins),),
)

# It gives -1 for an item that is in no segment.
segment_numbers = _define(
    "segment_numbers(Tensor offsets, SymInt count) -> Tensor",
    _segment_numbers,
    lambda offsets, count: offsets.new_empty((count,)),
)

propagate: Callable[..., Tensor] = _define(
    "propagate(Tensor x, Tensor? weight, Tensor offsets, Tensor edges, bool reverse) -> Tensor",
    _propagate,
    lambda x, weight, offsets, edges, reverse: x.new_empty(x.shape),
    _propagate_gradient,
    # Only the weights' gradient needs the features.
    lambda inputs, output: (
        inputs if inputs[1] is not None and inputs[1].requires_grad else (None, *inputs[1:])
    ),
)

edge_dots: Callable[..., Tensor] = _define(
    "edge_dots(Tensor at_near, Tensor at_far, Tensor offsets, Tensor edges, bool reverse, SymInt heads) -> Tensor",
    _edge_dots,
    lambda at_near, at_far, offsets, edges, reverse, heads: at_near.new_empty(
        (edges.shape[2], heads), dtype=wide_type(at_near.dtype)
    ),
    _edge_dots_gradient,
)
