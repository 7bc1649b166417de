"""Scans and takes of one column at a time, from tables that tables.py has made. Prints median seconds."""

import json
import statistics
from typing import Any

import numpy as np
import pyarrow as pa
from host import check
from tables import BATCH_ROWS, SIDES, Scan, connect, parser, pick, same, source, timed

CHECKED_TAKES = 10


def drain(scan: Scan, rows: int) -> float:
    seconds, seen = timed(lambda: sum(batch.num_rows for batch in scan()))
    check("Rows", seen, rows)
    return seconds


def time_scans(ways: list[Scan], rows: pa.Table, runs: int) -> float:
    """As many scans warm up as are timed. Those take turns among the ways, and so find the fastest."""
    trials = [(drain(ways[run % len(ways)], len(rows)), run % len(ways)) for run in range(runs)]
    fastest = ways[min(trials)[1]]
    seconds = statistics.median(drain(fastest, len(rows)) for _ in range(runs))
    check("Values", same(pa.Table.from_batches(fastest()), rows), True)
    return seconds


def time_takes(table: Any, rows: pa.Table, count: int, runs: int) -> float:
    """As many takes warm up as are timed. Each is of other rows, which are the same for both sides."""
    draws = np.random.default_rng(count).integers(len(rows), size=(2 * runs, count)).tolist()
    columns = rows.column_names
    seconds = [timed(table.take, positions, columns=columns)[0] for positions in draws]
    for positions in draws[runs :: max(1, runs // CHECKED_TAKES)]:
        check("Values", same(table.take(positions, columns=columns), pick(rows, positions)), True)
    return statistics.median(seconds[runs:])


def main() -> None:
    command = parser(__doc__, side=SIDES)
    command.add_argument("columns", nargs="+")
    command.add_argument("--scans", type=int, default=12, help="timed scans, or 0 for none")
    command.add_argument("--takes", type=int, default=100, help="timed takes of 256 rows, or 0 for none")
    command.add_argument("--singles", type=int, default=2000, help="timed takes of one row, or 0 for none")
    given = command.parse_args()
    side = connect(given.side, given.data)
    results = {}
    for column in given.columns:
        table, rows = side.open(column), source(given.data, column)
        results[column] = {
            "scan": time_scans(side.scans(table, [column]), rows, given.scans) if given.scans else None,
            "take": time_takes(table, rows, BATCH_ROWS, given.takes) if given.takes else None,
            "single": time_takes(table, rows, 1, given.singles) if given.singles else None,
        }
    print(json.dumps(results))


if __name__ == "__main__":
    main()
