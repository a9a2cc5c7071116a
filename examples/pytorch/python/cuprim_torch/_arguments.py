"""The checks on arguments. Each raises what PyTorch would, and names the argument."""

import torch
from torch import Tensor

FLOATS = (torch.float32, torch.bfloat16, torch.float16, torch.float64)
NUMBERS = (*FLOATS, torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8, torch.bool)
INDICES = (torch.int64, torch.int32)


def require(
    name: str, tensor: Tensor, dtypes: tuple[torch.dtype, ...], device: torch.device | None = None
) -> None:
    if not isinstance(tensor, Tensor):
        raise TypeError(f"'{name}' must be a Tensor, not {type(tensor).__name__}")
    if tensor.dtype not in dtypes:
        allowed = ", ".join(str(each) for each in dtypes)
        raise RuntimeError(f"'{name}' has dtype {tensor.dtype}, but must have one of: {allowed}")
    if device is not None and tensor.device != device:
        raise RuntimeError(
            f"Expected all tensors to be on the same device, but '{name}' is on {tensor.device} "
            f"and the others are on {device}"
        )


def require_shape(name: str, tensor: Tensor, *shapes: tuple[int, ...]) -> None:
    if not any(tuple(tensor.shape) == shape for shape in shapes):
        allowed = " or ".join(str(list(shape)) for shape in shapes)
        raise RuntimeError(f"'{name}' has shape {list(tensor.shape)}, but must have {allowed}")


def resized(tensor: Tensor, dim: int, size: int) -> tuple[int, ...]:
    """The shape of `tensor`, with `size` along `dim`."""
    return (*tensor.shape[:dim], size, *tensor.shape[dim + 1 :])


def checked_size(name: str, size: int | Tensor) -> int:
    """A tensor's value is waited for."""
    if isinstance(size, Tensor) and size.dtype in INDICES:
        size = size.item()  # type: ignore[assignment]
    if not isinstance(size, torch.SymInt) and not hasattr(type(size), "__index__"):
        raise TypeError(f"'{name}' must be an int, not {type(size).__name__}")
    if torch.compiler.is_compiling():  # the size may not be known yet
        torch._check(size >= 0)
    elif size < 0:
        raise RuntimeError(f"'{name}' must not be negative, but is {size}")
    return size  # type: ignore[return-value]


def expanded(name: str, tensor: Tensor, shape: tuple[int, ...]) -> Tensor:
    """`tensor` broadcast to `shape`, with any dimensions that it lacks coming last."""
    pairs = zip(tensor.shape, shape, strict=False)
    if tensor.dim() > len(shape) or any(size != 1 and size != wanted for size, wanted in pairs):
        raise RuntimeError(
            f"'{name}' has shape {list(tensor.shape)}, which does not broadcast to {list(shape)}"
        )
    return tensor[(..., *[None] * (len(shape) - tensor.dim()))].expand(shape)
