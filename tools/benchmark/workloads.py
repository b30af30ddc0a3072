"""What the benchmark converts."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Workload:
    description: str
    model: str  # A function in models.py.
    size: int  # Its argument: the number of blocks, layers, branches, calls or files.
    target: int = 21
    beside: bool = False  # Whether the output goes to the input's folder.


def _with_a_tenth(name: str, workload: Workload) -> dict[str, Workload]:
    """The two times show whether the cost is linear."""
    tenth = replace(workload, size=workload.size // 10, description="a tenth of the next")
    return {f"{name}-tenth": tenth, name: workload}


WORKLOADS = {
    "small": Workload("200 nodes", "chain", 20),
    "sidecar-beside": Workload("4 GiB data file, output beside it", "sidecar", 64, beside=True),
    "sidecar-moved": Workload("4 GiB data file, output elsewhere", "sidecar", 64),
    "inline": Workload("1 GiB inside the model file", "inline", 16),
    "nodes-10k": Workload("10,000 nodes", "chain", 1_000),
    "nodes-100k": Workload("100,000 nodes", "chain", 10_000),
    "nodes-1m": Workload("1,000,000 nodes", "chain", 100_000),
    **_with_a_tenth("downgrade", Workload("1,000 transformer layers, opset 23 to 13", "transformer", 1_000, target=13)),
    **_with_a_tenth("subgraphs", Workload("5,000 If nodes, 10,000 subgraphs", "branches", 5_000)),
    **_with_a_tenth("functions", Workload("10,000 calls of 1,000 functions", "calls", 10_000)),
    **_with_a_tenth("files", Workload("20,000 data files, output elsewhere", "files", 20_000)),
}

# In a block of the "chain" model.
NODES_PER_BLOCK = 10
