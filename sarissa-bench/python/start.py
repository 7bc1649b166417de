"""A loader's first batch, and a resume mid-epoch, on the tables `small` and `large`. Prints median seconds."""

import contextlib
import itertools
import json
import statistics
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
from host import check
from tables import BATCH_ROWS, parser

import sarissa

TABLES = ("small", "large")
_sessions = itertools.count()


def first_batch(root: Path, name: str, seed: int, state: dict[str, Any] | None) -> tuple[float, dict[str, Any]]:
    """The seconds from opening a table to a batch, and the state after that batch."""
    # Connections with the same settings share their caches. A directory has no use for this one.
    with sarissa.connect(root, properties={"s3.region": f"unused-{next(_sessions)}"}) as connection:
        start = time.perf_counter()
        loader = connection.table(name).loader(batch_size=BATCH_ROWS, seed=seed)
        if state is not None:
            loader.load_state_dict(state)
        with contextlib.closing(iter(loader)) as batches:
            batch = next(batches)
            seconds = time.perf_counter() - start
        check("Rows", len(batch), BATCH_ROWS)
        after = loader.state_dict()
        if state is not None and seed == 0:
            check_resume(loader, state, batch)
        return seconds, after


def check_resume(loader: Any, state: dict[str, Any], batch: pa.RecordBatch) -> None:
    """A loader that starts a step earlier must give the same batch as its second."""
    loader.load_state_dict({**state, "position": state["position"] - BATCH_ROWS})
    with contextlib.closing(iter(loader)) as batches:
        next(batches)
        check("The resumed batch", next(batches).equals(batch), True)


def measure(root: Path, name: str, seed: int) -> dict[str, float]:
    first, state = first_batch(root, name, seed, None)
    middle = state["rows"] // 2 // BATCH_ROWS * BATCH_ROWS
    resume, state = first_batch(root, name, seed, {**state, "position": middle})
    check("Position", state["position"], middle + BATCH_ROWS)
    return {"first": first, "resume": resume, "rows": state["rows"], "state_bytes": len(json.dumps(state).encode())}


def main() -> None:
    command = parser(__doc__)
    command.add_argument("--runs", type=int, default=5, help="timed rounds, after as many to warm up")
    given = command.parse_args()
    root = given.data / "sarissa"
    rounds = [{name: measure(root, name, seed) for name in TABLES} for seed in range(2 * given.runs)][given.runs :]
    medians = {
        name: {figure: statistics.median(each[name][figure] for each in rounds) for figure in rounds[0][name]}
        for name in TABLES
    }
    print(json.dumps(medians))


if __name__ == "__main__":
    main()
