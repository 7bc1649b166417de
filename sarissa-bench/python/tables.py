"""Makes one side's tables from the Arrow files of a data directory, and holds what the suite's scripts share."""

import argparse
import json
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa

Scan = Callable[[], Iterable[pa.RecordBatch]]
BATCH_ROWS = 256
# Those of scripts/services.
USER, SECRET, REGION = "sarissa", "sarissa-test-secret", "us-east-1"


class SarissaSide:
    def __init__(self, root: str, port: int | None = None) -> None:
        import sarissa

        s3 = {
            "s3.endpoint": f"http://127.0.0.1:{port}",
            "s3.region": REGION,
            "s3.access-key-id": USER,
            "s3.secret-access-key": SECRET,
        }
        self.connection = sarissa.connect(root, properties=s3 if port else None)

    def create(self, name: str, rows: pa.Table) -> Any:
        return self.connection.create_table(name, rows)

    def open(self, name: str) -> Any:
        return self.connection.table(name)

    def scans(self, table: Any, columns: list[str]) -> list[Scan]:
        return [lambda: table.scan(columns)]

    def backfill(self, table: Any, field: pa.Field, function: Callable[..., Any], inputs: list[str]) -> None:
        table.backfill(field, function, inputs=inputs)


class LanceSide:
    def __init__(self, root: str, port: int | None = None) -> None:
        import lance

        s3 = {
            "aws_endpoint": f"http://127.0.0.1:{port}",
            "aws_region": REGION,
            "aws_access_key_id": USER,
            "aws_secret_access_key": SECRET,
            "aws_virtual_hosted_style_request": "false",
            "allow_http": "true",
        }
        self.lance, self.root, self.options = lance, root, s3 if port else None

    def create(self, name: str, rows: pa.Table) -> Any:
        """It syncs what it has written to a disk, as Sarissa does."""
        location = f"{self.root}/{name}"
        dataset = self.lance.write_dataset(rows, location, data_storage_version="2.1", storage_options=self.options)
        if self.options is None:
            for path in [*Path(location).rglob("*"), location]:
                descriptor = os.open(path, os.O_RDONLY)
                os.fdatasync(descriptor)
                os.close(descriptor)
        return dataset

    def open(self, name: str) -> Any:
        return self.lance.dataset(f"{self.root}/{name}", storage_options=self.options)

    def scans(self, table: Any, columns: list[str]) -> list[Scan]:
        return [
            lambda: table.to_batches(columns),
            lambda: table.to_batches(columns, batch_size=1024),
            lambda: table.to_batches(columns, batch_size=128),
            lambda: table.to_table(columns).to_batches(),
        ]

    def backfill(self, table: Any, field: pa.Field, function: Callable[..., Any], inputs: list[str]) -> None:
        table.add_columns(self.lance.batch_udf(pa.schema([field]))(function), read_columns=inputs)


Side = SarissaSide | LanceSide
SIDES: dict[str, type[Side]] = {"sarissa": SarissaSide, "lance": LanceSide}


def connect(side: str, data: Path, port: int | None = None) -> Side:
    """A side's tables in the data directory, or on the S3 server at a loopback port."""
    return SIDES[side](f"s3://tables/{side}" if port else str(data / side), port)


def source(data: Path, name: str) -> pa.Table:
    """The rows of an Arrow file, in memory."""
    with pa.OSFile(str(data / f"{name}.arrows")) as file:
        return pa.ipc.open_stream(file).read_all()


def same(actual: pa.Table | pa.RecordBatch, expected: pa.Table) -> bool:
    """Whether the first columns hold the same values."""
    return bool(pa.table(actual).column(0).equals(expected.column(0)))


def pick(rows: pa.Table, positions: Iterable[int]) -> pa.Table:
    """Unlike `Table.take`, it does not copy the whole table first."""
    return pa.concat_tables([rows.slice(position, 1) for position in positions])


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """The seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def parser(description: str | None, **choice: Iterable[str]) -> argparse.ArgumentParser:
    """Takes one of some named choices, if there are any, and then the data directory."""
    made = argparse.ArgumentParser(description=description)
    for name, choices in choice.items():
        made.add_argument(name, choices=list(choices))
    made.add_argument("data", type=Path, help="a directory from 'scripts/bench python-data'")
    return made


def main() -> None:
    command = parser(__doc__, side=SIDES)
    command.add_argument("names", nargs="+", help="the Arrow files, without their extension")
    command.add_argument("--s3-port", type=int, help="writes to the S3 server at this loopback port")
    given = command.parse_args()
    side = connect(given.side, given.data, given.s3_port)
    for name in given.names:
        side.create(name, source(given.data, name))
    print(json.dumps(given.names))


if __name__ == "__main__":
    main()
