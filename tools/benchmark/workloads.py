"""What the benchmark converts."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Workload:
    description: str
    model: str  # A function in models.py.
    size: int  # Its argument: the number of blocks, layers, branches, calls or files.
    target: int = 21
    beside: bool = False  # Whether the output goes to the input's folder.


def _and_tenfold(name: str, workload: Workload) -> dict[str, Workload]:
    """The two times show whether the cost is linear."""
    return {name: workload, f"{name}-10x": replace(workload, size=workload.size * 10, description="ten times that")}


WORKLOADS = {
    "small": Workload("200 nodes", "chain", 20),
    "sidecar-beside": Workload("4 GiB data file, output beside it", "sidecar", 64, beside=True),
    "sidecar-moved": Workload("4 GiB data file, output elsewhere", "sidecar", 64),
    "inline": Workload("1 GiB inside the model file", "inline", 16),
    "nodes-10k": Workload("10,000 nodes", "chain", 1_000),
    "nodes-100k": Workload("100,000 nodes", "chain", 10_000),
    "nodes-1m": Workload("1,000,000 nodes", "chain", 100_000),
    **_and_tenfold("downgrade", Workload("1,000 transformer layers, opset 23 to 13", "transformer", 1_000, target=13)),
    **_and_tenfold("subgraphs", Workload("1,000 If nodes, 2,000 subgraphs", "branches", 1_000)),
    **_and_tenfold("functions", Workload("5,000 calls of 500 functions", "calls", 5_000)),
    **_and_tenfold("files", Workload("20,000 data files, output elsewhere", "files", 20_000)),
}

# In a block of the "chain" model.
NODES_PER_BLOCK = 10
