import os

import cuprim_torch
import pytest
import torch


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        if os.environ.get("CUPRIM_REQUIRE_GPU") == "1":
            pytest.fail("no GPU found, and CUPRIM_REQUIRE_GPU=1")
        pytest.skip("no GPU")
    torch.manual_seed(1)
    yield request.param
    cuprim_torch.check()


@pytest.fixture
def gpu(device):
    return device


def pytest_collection_modifyitems(items):
    items[:] = [
        each
        for each in items
        if "gpu" not in each.fixturenames or each.callspec.params["device"] == "cuda"
    ]
