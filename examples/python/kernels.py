"""Calls the C example's library through ctypes, in place, on NumPy, PyTorch and CuPy arrays."""

import ctypes
import sys
from typing import Any, NamedTuple

ERRORS = {1: ValueError, 2: IndexError, 3: MemoryError}  # by cuprim_status


class Borrowed(NamedTuple):
    address: int
    size: int
    stream: int  # the current one of the array's library; 0 on the host


def borrow(array: Any, dtype: str, writable: bool) -> Borrowed:
    library = type(array).__module__.partition(".")[0]
    if library == "torch":
        cuda = sys.modules["torch"].cuda
        stream = cuda.current_stream(array.device).cuda_stream if array.is_cuda else 0
        found = Borrowed(array.data_ptr(), array.numel(), stream)
        contiguous, read_only = array.is_contiguous(), array.requires_grad
    elif library == "cupy":
        stream = sys.modules["cupy"].cuda.get_current_stream(array.device.id).ptr
        found = Borrowed(array.data.ptr, array.size, stream)
        contiguous, read_only = array.flags.c_contiguous, False
    elif library == "numpy":
        found = Borrowed(array.ctypes.data, array.size, 0)
        contiguous, read_only = array.flags.c_contiguous, not array.flags.writeable
    else:
        raise TypeError(f"expected a NumPy, PyTorch or CuPy array, not {type(array).__name__}")

    if str(array.dtype).removeprefix("torch.") != dtype:
        raise TypeError(f"expected {dtype}, not {array.dtype}")
    if not contiguous:
        raise ValueError("the array is not contiguous")
    if writable and read_only:
        raise ValueError("the array cannot be changed in place")
    if writable and library == "torch":
        # Autograd would otherwise trust the values that it saved for a backward pass.
        sys.modules["torch"].autograd.graph.increment_version(array)
    return found


class Kernels:
    def __init__(self, path: str) -> None:
        self.library = library = ctypes.CDLL(path)
        pointer, size = ctypes.c_void_p, ctypes.c_int64
        library.kernels_twice.argtypes = [pointer, size, pointer]
        library.kernels_scatter_add_exact.argtypes = [
            pointer,
            pointer,
            size,
            pointer,
            size,
            pointer,
        ]
        library.kernels_last_error.restype = ctypes.c_char_p
        library.kernels_host_executor.restype = ctypes.c_char_p

    def host_executor(self) -> str:
        return str(self.library.kernels_host_executor(), "utf-8")

    def twice(self, items: Any) -> None:
        self.check(self.library.kernels_twice(*borrow(items, "float32", writable=True)))

    def scatter_add_exact(self, indices: Any, values: Any, sums: Any) -> None:
        keys = borrow(indices, "int64", writable=False)
        terms = borrow(values, "float32", writable=False)
        out = borrow(sums, "float32", writable=True)
        if keys.size != terms.size:
            raise ValueError(f"{keys.size} indices, but {terms.size} values")
        self.check(
            self.library.kernels_scatter_add_exact(keys.address, terms.address, keys.size, *out)
        )

    def check(self, status: int) -> None:
        if status != 0:
            raise ERRORS.get(status, RuntimeError)(self.library.kernels_last_error().decode())
