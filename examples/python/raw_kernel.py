"""Compiles a kernel that uses cuprim at run time, as a CuPy RawKernel."""

from pathlib import Path

import numpy as np
from example import expect, import_for_gpu

INCLUDE = Path(__file__).resolve().parents[2] / "include"

SOURCE = """
#include <cuprim/atomic.hpp>

// For each label, the number of its values and the greatest of them.
extern "C" __global__ void summarize(const int* labels, const float* values, size_t count,
                                     unsigned long long* counts, float* peaks, size_t bins) {
  using counter = cuprim::block_combiner<unsigned long long>;
  __shared__ counter::storage storage;
  counter tally(storage, {counts, bins});
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    if (tally.update(labels[i], 1)) cuprim::atomic_max(peaks + labels[i], values[i]);
  }
  tally.flush();
}
"""


def main() -> None:
    cupy = import_for_gpu("cupy")
    # CuPy adds the folders of the CUDA Toolkit and of libcu++ itself.
    summarize = cupy.RawKernel(SOURCE, "summarize", options=("-std=c++17", f"-I{INCLUDE}"))

    count, bins = 4_000_000, 100
    random = np.random.default_rng(1)
    labels = random.integers(bins, size=count, dtype=np.int32)
    values = random.standard_normal(count, dtype=np.float32) - 10

    counts = cupy.zeros(bins, np.uint64)
    peaks = cupy.full(bins, -np.inf, np.float32)
    inputs = (cupy.asarray(labels), cupy.asarray(values), np.uint64(count))
    summarize((256,), (512,), (*inputs, counts, peaks, np.uint64(bins)))

    expect(np.array_equal(counts.get(), np.bincount(labels)), "NumPy's counts")
    expect(peaks.tolist() == [values[labels == b].max() for b in range(bins)], "NumPy's maxima")
    print(f"Label 0 has {counts[0]} values, of which the greatest is {float(peaks[0]):.3f}.")


if __name__ == "__main__":
    main()
