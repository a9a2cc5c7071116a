"""Scatters and graph layers whose results and gradients have the same bits on every run."""

from ._exact import exact
from ._graph import Graph
from ._library import check
from ._scatter import (
    scatter,
    scatter_add,
    scatter_log_softmax,
    scatter_logsumexp,
    scatter_max,
    scatter_mean,
    scatter_min,
    scatter_softmax,
    scatter_std,
    scatter_sum,
)
from ._segments import gather_csr, segment_csr

__all__ = [
    "Graph",
    "check",
    "exact",
    "gather_csr",
    "scatter",
    "scatter_add",
    "scatter_log_softmax",
    "scatter_logsumexp",
    "scatter_max",
    "scatter_mean",
    "scatter_min",
    "scatter_softmax",
    "scatter_std",
    "scatter_sum",
    "segment_csr",
]
