"""Ten Ray actors fill a column each: they read ten fragments, write their values, commit, and go on.

Arguments: the side, a directory, the number of fragments, and the seconds after which no commit is begun. The side is
sarissa (through a server), engines (one in each actor) or lance. Run it only under scripts/offline.
"""

import contextlib
import itertools
import json
import os
import sys
import time
import uuid
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import ray
from host import check, serve

WORKERS = 10
FRAGMENT_ROWS = 100
FRAGMENTS_PER_COMMIT = 10


def field(number: int) -> pa.Field:
    return pa.field(f"c{number}", pa.int64())


def compute(inputs: pa.Table, number: int) -> pa.Table:
    return pa.table([pc.add(inputs["id"], number)], schema=pa.schema([field(number)]))


class SarissaWorker:
    def __init__(self, table: Any, number: int) -> None:
        self.table, self.number = table, number

    def fill(self, deadline: float) -> tuple[int, int]:
        """The fragments that it committed, and its failed commits, whose values go with the next one."""
        import sarissa

        job = self.table.begin_job(f"job {self.number}", field(self.number), inputs=["id"])
        files = failures = 0
        with contextlib.closing(job.pending()) as pending:
            while time.time() < deadline and (tasks := list(itertools.islice(pending, FRAGMENTS_PER_COMMIT))):
                job.stage(tasks, compute(job.read(tasks).read_all(), self.number))
                try:
                    files += job.publish().rows // FRAGMENT_ROWS
                except sarissa.SarissaError as error:
                    print(error, file=sys.stderr)
                    failures += 1
        return files, failures


class EngineWorker(SarissaWorker):
    """Its first call starts its engine, before the clock."""

    def __init__(self, table: Any, number: int) -> None:
        super().__init__(table, number)
        table.count()


class LanceWorker:
    """It keeps its dataset open, so that it need not read a manifest that it has just written."""

    def __init__(self, path: str, number: int) -> None:
        import lance
        import lance.file

        self.lance, self.path, self.number = lance, path, number
        self.source = self.latest = lance.dataset(path)

    def fill(self, deadline: float) -> tuple[int, int]:
        fragments = self.source.get_fragments()
        files = failures = 0
        while time.time() < deadline and (group := fragments[files : files + FRAGMENTS_PER_COMMIT]):
            inputs = self.source.scanner(columns=["id"], fragments=group).to_table()
            values = compute(inputs, self.number)
            operation = self.lance.LanceOperation.DataReplacement(
                [
                    self.write(fragment, values.slice(i * FRAGMENT_ROWS, FRAGMENT_ROWS))
                    for i, fragment in enumerate(group)
                ]
            )
            while time.time() < deadline:
                try:
                    self.latest = self.latest.commit(self.latest, operation, read_version=self.latest.version)
                    files += len(group)
                    break
                except OSError as error:
                    if "conflict" not in str(error).lower():
                        raise
                    failures += 1
                    self.latest.checkout_latest()
        return files, failures

    def write(self, fragment: Any, values: pa.Table) -> Any:
        name = f"{uuid.uuid4()}.lance"
        with self.lance.file.LanceFileWriter(f"{self.path}/data/{name}", values.schema, version="2.1") as writer:
            writer.write_batch(values)
        file = self.lance.fragment.DataFile(name, [self.number], [0], 2, 1)
        return self.lance.LanceOperation.DataReplacementGroup(fragment.fragment_id, file)


@contextlib.contextmanager
def sarissa_side(directory: str, rows: pa.Table) -> Iterator[tuple[type, Any, Any]]:
    """The worker, what it is given, and a way to read a column's first rows."""
    import sarissa

    with serve(directory) as uri, sarissa.connect(uri, retry_for=0) as connection:
        table = connection.create_table("table", rows, rows_per_fragment=FRAGMENT_ROWS)
        yield SarissaWorker, table, lambda name, limit: table.scan([name], limit=limit).read_all()


@contextlib.contextmanager
def engines_side(directory: str, rows: pa.Table) -> Iterator[tuple[type, Any, Any]]:
    import sarissa

    with sarissa.connect(directory, retry_for=0) as connection:
        table = connection.create_table("table", rows, rows_per_fragment=FRAGMENT_ROWS)
        yield EngineWorker, table, lambda name, limit: table.scan([name], limit=limit).read_all()


@contextlib.contextmanager
def lance_side(directory: str, rows: pa.Table) -> Iterator[tuple[type, Any, Any]]:
    import lance

    dataset = lance.write_dataset(rows, directory, max_rows_per_file=FRAGMENT_ROWS, data_storage_version="2.1")
    dataset.add_columns(pa.schema([field(number) for number in range(1, WORKERS + 1)]))
    yield LanceWorker, directory, lambda name, limit: lance.dataset(directory).to_table([name], limit=limit)


def main(side: str, directory: str, fragments: int, limit_seconds: int) -> None:
    rows = pa.table({"id": range(fragments * FRAGMENT_ROWS)})
    ray.init(address="local", include_dashboard=False, _node_ip_address="127.0.0.1", logging_level="error")
    sides = {"sarissa": sarissa_side, "engines": engines_side, "lance": lance_side}
    with sides[side](directory, rows) as (worker, target, read):
        actors = [ray.remote(num_cpus=0)(worker).remote(target, number) for number in range(1, WORKERS + 1)]
        ray.get([actor.__ray_ready__.remote() for actor in actors])
        os.sync()
        start = time.time()
        tallies = ray.get([actor.fill.remote(start + limit_seconds) for actor in actors])
        seconds = time.time() - start
        ray.shutdown()
        for number, (files, _) in enumerate(tallies, 1):
            # Reading all of a column would take as long again.
            sample = min(files, 500) * FRAGMENT_ROWS
            if sample:
                check("Values", read(f"c{number}", sample).equals(compute(rows.slice(0, sample), number)), True)
    files, failures = map(sum, zip(*tallies, strict=True))
    print(json.dumps({"files": files, "seconds": seconds, "failures": failures}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
