"""Usage: against_numpy.py BRIDGE cpu|gpu. Compares histogram with numpy.histogram."""

import ctypes
import os
import sys

import numpy as np

bridge = ctypes.CDLL(sys.argv[1])
on_gpu = sys.argv[2] == "gpu"
if on_gpu and bridge.gpu_count() == 0:
    print("No GPU found.")
    sys.exit(1 if os.environ.get("CUPRIM_REQUIRE_GPU") == "1" else 77)

random = np.random.default_rng(1)
for code in "bIefd":
    for case in range(40):
        low, high = np.sort(random.uniform(0 if code == "I" else -100, 100, 2))
        if case % 2:
            low, high = np.floor(low), np.ceil(high)
        bins = int(random.choice([1, 3, 10, 255, 1000, 70_001]))
        edges = np.linspace(low, high, bins + 1)
        noise = random.uniform(0, 120, 3_000_000 if case == 0 else 1000)
        near = [edges, np.nextafter(edges, -np.inf).clip(low), np.nextafter(edges, np.inf)]
        samples = np.concatenate([*near, noise]).astype(code)

        counts = np.zeros(bins, np.int64)
        bridge.histogram(
            ctypes.c_bool(on_gpu),
            ctypes.c_char(code.encode()),
            ctypes.c_void_p(samples.ctypes.data),
            ctypes.c_size_t(samples.size),
            ctypes.c_double(low),
            ctypes.c_double(high),
            ctypes.c_void_p(counts.ctypes.data),
            ctypes.c_size_t(bins),
        )
        expected, _ = np.histogram(samples.astype(np.float64), bins, (low, high))
        assert np.array_equal(counts, expected), (code, low, high, bins)
print(f"200 histograms equal NumPy {np.__version__}'s.")
