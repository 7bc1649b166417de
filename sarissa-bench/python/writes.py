"""Creates a table of each column from memory, and backfills a column from `text`. Prints median seconds."""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from host import check
from tables import SIDES, Side, parser, same, source, timed

CHARS = pa.field("chars", pa.int32())


def count_chars(batch: pa.RecordBatch) -> pa.RecordBatch:
    return pa.record_batch([pc.utf8_length(batch["text"])], schema=pa.schema([CHARS]))


def check_column(side: Side, name: str, expected: pa.Table) -> None:
    scan = side.scans(side.open(name), expected.column_names)[0]
    check("Values", same(pa.Table.from_batches(scan()), expected), True)


def time_creates(side: Side, root: Path, rows: pa.Table, runs: int) -> float:
    """One more comes first. It is checked instead of timed."""
    seconds = []
    for run in range(runs + 1):
        name = f"{rows.column_names[0]}{run}"
        seconds.append(timed(side.create, name, rows)[0])
        if run == 0:
            check_column(side, name, rows)
    for table in root.glob(f"{rows.column_names[0]}*"):
        shutil.rmtree(table)
    return statistics.median(seconds[1:])


def time_backfills(side: Side, rows: pa.Table, runs: int) -> float:
    """Each fills a new table. One more comes first, and is not timed."""
    expected = pa.Table.from_batches(map(count_chars, rows.to_batches()))
    seconds = []
    for run in range(runs + 1):
        name = f"backfill{run}"
        seconds.append(timed(side.backfill, side.create(name, rows), CHARS, count_chars, ["text"])[0])
        check_column(side, name, expected)
    return statistics.median(seconds[1:])


def main() -> None:
    command = parser(__doc__, side=SIDES)
    command.add_argument("columns", nargs="*", help="those to create a table of")
    command.add_argument("--creates", type=int, default=5, help="timed creates of each column")
    command.add_argument("--backfills", type=int, default=5, help="timed backfills, or 0 for none")
    given = command.parse_args()
    with tempfile.TemporaryDirectory(dir=given.data) as root:
        side = SIDES[given.side](root)
        creates = {
            column: time_creates(side, Path(root), source(given.data, column), given.creates)
            for column in given.columns
        }
        backfill = time_backfills(side, source(given.data, "text"), given.backfills) if given.backfills else None
    print(json.dumps({"create": creates, "backfill": backfill}))


if __name__ == "__main__":
    main()
