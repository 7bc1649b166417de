"""How well the orders of epoch.py are shuffled."""

import json
import tempfile

import numpy as np
import pyarrow as pa
from epoch import WAYS, Loader, Way
from tables import BATCH_ROWS, SarissaSide, connect, parser

STRETCHES = 1024
RUN_BATCHES = 64


def stretches(ids: np.ndarray, group_rows: int) -> float:
    """How many of the table's equal stretches a group of consecutive rows of an epoch draws from, on average."""
    group_rows = min(group_rows, len(ids))
    groups = (ids * STRETCHES // len(ids))[: len(ids) - len(ids) % group_rows].reshape(-1, group_rows)
    return float(1 + np.count_nonzero(np.diff(np.sort(groups)), axis=1).mean())


def places(ids: np.ndarray) -> np.ndarray:
    inverse = np.empty_like(ids)
    inverse[ids] = np.arange(len(ids))
    return inverse


def measure(way: Way) -> dict[str, float]:
    first, second = way.ids(0), way.ids(1)
    # Its seed is none of the epochs'.
    ideal = np.random.default_rng(2).permutation(len(first))
    return {
        "rows": len(first),
        "batch": stretches(first, BATCH_ROWS) / stretches(ideal, BATCH_ROWS),
        "run": stretches(first, RUN_BATCHES * BATCH_ROWS) / stretches(ideal, RUN_BATCHES * BATCH_ROWS),
        "correlation": float(np.corrcoef(places(first), places(second))[0, 1]),
    }


def main() -> None:
    command = parser(__doc__)
    command.add_argument("ways", nargs="+", choices=list(WAYS))
    command.add_argument("--ids", type=int, help="also measures the loader on a new table of so many ids")
    given = command.parse_args()
    results = {
        name: measure(WAYS[name](connect(WAYS[name].side, given.data).open("epoch"), "tokens")) for name in given.ways
    }
    if given.ids:
        with tempfile.TemporaryDirectory(dir=given.data) as root:
            table = SarissaSide(root).create("ids", pa.table({"id": np.arange(given.ids)}))
            results["ids"] = measure(Loader(table, "id"))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
