"""Builds torch_index_add.cu as a PyTorch extension, with PyTorch's own flags, and uses it."""

import importlib
from pathlib import Path

from example import expect, expect_autograd_notices, import_for_gpu


def main() -> None:
    torch = import_for_gpu("torch")
    here = Path(__file__).resolve().parent
    importlib.import_module("torch.utils.cpp_extension").load(
        "cuprim_index_add",
        [str(here / "torch_index_add.cu")],
        extra_include_paths=[str(here.parents[1] / "include")],
        is_python_module=False,
    )
    index_add_ = torch.ops.cuprim.index_add_

    torch.manual_seed(1)
    index = torch.randint(100, (100_000,), device="cuda")
    shuffle = torch.randperm(len(index), device="cuda")
    for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.float64):
        for row in ((), (24,)):
            source = torch.randn(len(index), *row, device="cuda", dtype=dtype)
            first, second = torch.zeros(2, 100, *row, device="cuda", dtype=dtype)
            index_add_(first, index, source)
            index_add_(second, index[shuffle], source[shuffle])
            expect(torch.equal(first, second), "the same bits in any order")
            wide = torch.zeros_like(first, dtype=torch.float64).index_add_(
                0, index, source.double()
            )
            close = torch.allclose(first.double(), wide, rtol=torch.finfo(dtype).eps, atol=1e-7)
            expect(close, "the sums that PyTorch finds in double precision")
    print("Shuffled rows give the same bits, in all four types.")
    expect_autograd_notices(torch, lambda saved: index_add_(saved, index[:2] % 2, saved.clone()))

    try:
        index_add_(first[:99], index, source)
    except IndexError as error:
        print(f"One row too few: {error}")
    else:
        expect(False, "an IndexError")


if __name__ == "__main__":
    main()
