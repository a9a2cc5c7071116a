"""Usage: main.py LIBRARY numpy|torch|cupy. Runs the C example's kernels on that library's arrays."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from example import expect, expect_autograd_notices, import_for_gpu
from kernels import Kernels


def run(kernels: Kernels, make: Callable[[Any], Any]) -> None:
    """`make` copies a NumPy array into the library under test."""
    items = make(np.arange(3_000_000, dtype=np.float32))
    items += 1  # on a GPU, work before and after the call is ordered by the stream alone
    kernels.twice(items)
    items -= 2
    expect(items.tolist() == list(range(0, 6_000_000, 2)), "every item to be doubled")

    indices = make(np.array([0, 0, 0, 1], np.int64))
    values = make(np.array([1e30, 1, -1e30, 5], np.float32))
    sums = make(np.zeros(2, np.float32))
    kernels.scatter_add_exact(indices, values, sums)
    expect(sums.tolist() == [1, 5], "sums of 1 and 5")
    print(f"1e30 + 1 - 1e30 = {sums.tolist()[0]}")

    try:
        kernels.scatter_add_exact(indices, values, sums[:1])
    except IndexError as error:
        print(f"One bin too few: {error}")
    else:
        expect(False, "an IndexError")
    expect(sums.tolist() == [2, 5], "the valid indices to be applied")


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[2] not in ("numpy", "torch", "cupy"):
        sys.exit(__doc__)
    kernels = Kernels(sys.argv[1])
    if sys.argv[2] == "numpy":
        print(f"Host arrays run on {kernels.host_executor()}.")
        run(kernels, np.array)
    elif sys.argv[2] == "torch":
        torch = import_for_gpu("torch")
        with torch.cuda.stream(torch.cuda.Stream()):
            run(kernels, lambda array: torch.from_numpy(array).cuda())
        expect_autograd_notices(torch, kernels.twice)
    else:
        cupy = import_for_gpu("cupy")
        with cupy.cuda.Stream(non_blocking=True):
            run(kernels, cupy.asarray)


if __name__ == "__main__":
    main()
