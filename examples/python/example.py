"""What the Python examples share."""

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any


def expect(holds: Any, claim: str) -> None:
    if not holds:
        sys.exit(f"wrong result: expected {claim}")


def expect_autograd_notices(torch: Any, change: Callable[[Any], None]) -> None:
    """`change` writes in place to a tensor of two floats, which a backward pass needs unchanged."""
    weights = torch.ones(2, device="cuda", requires_grad=True)
    saved = torch.ones(2, device="cuda")
    loss = (weights * saved).sum()
    change(saved)
    try:
        loss.backward()
    except RuntimeError as error:
        expect("inplace operation" in str(error), "autograd to name the change")
    else:
        expect(False, "autograd to refuse values that have changed")


def import_for_gpu(name: str) -> Any:
    """Imports torch or cupy. Without it or a GPU, exits with 77, which test runners read as skipped."""
    try:
        module = importlib.import_module(name)
    except ImportError:
        print(f"{name} is missing: skipped.")
        sys.exit(77)
    if not module.cuda.is_available():
        print("No GPU found.")
        sys.exit(1 if os.environ.get("CUPRIM_REQUIRE_GPU") == "1" else 77)
    return module
