"""Calls the compiled library, with PyTorch's device, stream and allocator. See src/call.cuh."""

import ctypes
import math
import struct
from importlib import resources
from typing import Any

import torch

_ELEMENTS = {
    torch.float16: 0,
    torch.bfloat16: 1,
    torch.float32: 2,
    torch.float64: 3,
    torch.int64: 4,
}
_ERRORS = {2: IndexError, 3: torch.OutOfMemoryError}
_PLACE = struct.Struct("qPq")
_MATRIX = struct.Struct("PNNq")

_library = ctypes.CDLL(str(resources.files(__package__) / "libkernels.so"))
_library.cuprim_torch_last_error.restype = ctypes.c_char_p
_devices_used: set[int] = set()


def _allocate(size: int, device: int, stream: int, memory: Any) -> None:
    try:
        memory[0] = torch.cuda.caching_allocator_alloc(size, device, stream)
    except torch.OutOfMemoryError:
        memory[0] = None  # cuprim then makes do with less, or reports it


_callbacks = (
    ctypes.CFUNCTYPE(
        None, ctypes.c_size_t, ctypes.c_int, ctypes.c_size_t, ctypes.POINTER(ctypes.c_void_p)
    )(_allocate),
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(torch.cuda.caching_allocator_delete),
)
_library.cuprim_torch_set_allocator(*_callbacks)


def _raise_for(status: int) -> None:
    if status != 0:
        message = _library.cuprim_torch_last_error().decode()
        raise _ERRORS.get(status, RuntimeError)(f"cuprim_torch: {message}")


def call(function: str, *tensors: torch.Tensor) -> None:
    """Runs one of the library's functions on contiguous tensors, as matrices of their rows."""
    device = tensors[0].get_device()
    if device < 0:
        place = _PLACE.pack(device, 0, torch.get_num_threads())
    else:
        _devices_used.add(device)
        # torch.cuda.current_stream would take as long as the launch.
        place = _PLACE.pack(device, torch._C._cuda_getCurrentRawStream(device), 0)
    matrices = b""
    for tensor in tensors:
        count, *row = tensor.shape
        matrices += _MATRIX.pack(tensor.data_ptr(), count, math.prod(row), _ELEMENTS[tensor.dtype])
    _raise_for(getattr(_library, function)(place, matrices))


def check() -> None:
    """Waits for the GPUs, and raises IndexError if a call on one has met a bad index."""
    for device in sorted(_devices_used):
        torch.cuda.synchronize(device)
    _raise_for(_library.cuprim_torch_check())
