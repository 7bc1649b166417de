"""Seeded datasets from pylance and LanceDB, compared with the values that went in.

`SEEDS` says how many to run, from `FIRST_SEED` on. A column that its writer refuses is left out. One that its writer
does not read back is reported as a warning if we do not either, since the file itself may then be wrong.
"""

import os
import re
import shutil
import uuid
import warnings

import numpy as np
import pyarrow as pa
import pytest
from random_columns import RandomColumns, given_table
from writers import OutsideError, Pylance

from sarissa import SarissaError

WRITERS = [("lancedb", "2.2"), ("pylance", "2.1"), ("lancedb", "2.2"), ("pylance", "2.0"), ("lancedb", "2.1")]
WRITERS += [("lancedb", "2.2"), ("lancedb", "2.0")]

# Rows, and about the bytes of a value. The writers end a page at 8 MB, or at the end of a batch after that.
SHAPES = [(40_000, 300), (2_000, 6_000), (300_000, 24)]
COLUMNS = 6
BATCHES = 16
FIRST_SEED = int(os.environ.get("FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("SEEDS", 4)))


def write(writer, columns, dataset, version):
    rows = given_table(columns)
    shutil.rmtree(dataset, ignore_errors=True)
    writer.write(pa.Table.from_batches(rows.to_batches(rows.num_rows // BATCHES + 1)), dataset, version)


def write_accepted(writer, columns, dataset, version):
    """Writes the columns that the writer takes, and returns them."""

    def is_written(some):
        try:
            write(writer, some, dataset, version)
            return True
        except OutsideError:
            return False

    if not is_written(columns):
        columns = {name: column for name, column in columns.items() if is_written({name: column})}
        assert columns, "The writer took no column"
        while not is_written(columns):
            columns.popitem()
    return columns


def read_outside(reader, dataset, name, column):
    """What the library reads, or None if it fails."""
    try:
        return reader.read_blobs(dataset, name) if column.is_blob else reader.read(dataset, name)
    except OutsideError:
        return None


def has_blobs(field):
    """The libraries do not read the bytes of every blob, so files with blobs are taken to be right."""
    return "blob" in str(field.metadata) or any(has_blobs(field.type.field(i)) for i in range(field.type.num_fields))


def is_same(actual, expected):
    if actual is None or len(actual) != len(expected):
        return False
    try:
        return actual.cast(expected.type).equals(expected)
    except (pa.ArrowException, pa.ArrowTypeError):
        return actual.to_pylist() == expected.to_pylist()


def difference(actual, expected):
    if actual.type != expected.type or len(actual) != len(expected):
        return f"{len(actual)} values of {actual.type}"
    if actual.equals(expected):
        return None
    row = next(row for row in range(len(actual)) if not actual.slice(row, 1).equals(expected.slice(row, 1)))
    return f"{str(actual[row].as_py()):.200} in place of {str(expected[row].as_py()):.200} at {row}"


def fault(table, name, expected, random):
    """How a scan, a range or a take departs from the values of a column, or None."""
    start = int(random.integers(len(expected)))
    count = int(random.integers(1, len(expected) // random.choice([2, 500])))
    between = f"id >= {start} AND id < {start + count}"
    positions = [0, len(expected) - 1, *random.integers(len(expected), size=100).tolist()]
    reads = {
        "scan": (lambda: table.scan([name]).read_all(), expected),
        between: (lambda: table.scan([name], where=between).read_all(), expected.slice(start, count)),
        f"take of {start}": (lambda: table.take([start], columns=[name]), expected.slice(start, 1)),
        "take": (lambda: table.take(positions, columns=[name]), expected.take(positions)),
    }
    for way, (read, wanted) in reads.items():
        try:
            found = difference(read()[name], wanted)
        except SarissaError as error:
            found = str(error)
        if found:
            return f"Column {name} of {expected.type}, by {way}: {found}"
    return None


@pytest.mark.engine
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_dataset_reads_as_it_was_written_and_exports_as_it_is(
    sarissa, server, connection, remote, lancedb, tmp_path, seed
):
    library, version = WRITERS[seed % len(WRITERS)]
    writer = lancedb if library == "lancedb" else Pylance()
    generator = RandomColumns(seed, version)
    source, out, name = tmp_path / "source.lance", tmp_path / "out.lance", uuid.uuid4().hex
    columns = {f"c{i}": generator.column(*SHAPES[seed % len(SHAPES)]) for i in range(COLUMNS)}
    columns = write_accepted(writer, columns, source, version)

    sarissa("import", server.root / name, source)
    # An export rewrites the blobs of older versions, so it is made from an import without them.
    shared = [name for name, column in columns.items() if version == "2.2" or not has_blobs(column.field(name))]
    origin = server.root / name
    if len(shared) < len(columns):
        origin = tmp_path / "narrow"
        sarissa("import", origin, source, "--columns", ",".join(["id", *shared]))
    report = sarissa("export", origin, out)

    assert (report["files_written"], report["warnings"]) == (0, [])
    tables, faults = [connection.table(name), remote.table(name)], []
    for name, column in columns.items():
        expected = pa.chunked_array([column.expected])
        original = read_outside(writer, source, name, column)
        if original is not None and name in shared:
            exported = read_outside(writer, out, name, column)
            assert exported is not None and exported.equals(original), f"The export of {name} differs"
        for found in filter(None, (fault(table, name, expected, np.random.default_rng(seed)) for table in tables)):
            if is_same(original, expected) or has_blobs(column.field(name)):
                faults.append(found)
            else:
                warnings.warn(f"{library} does not read back its own {version} file either. {found}", stacklevel=1)
    assert not faults, "\n".join(faults)
    shutil.rmtree(source)


@pytest.mark.engine
@pytest.mark.parametrize("seed", SEEDS)
def test_lancedb_reads_the_export_of_a_random_table(sarissa, server, connection, remote, lancedb, tmp_path, seed):
    generator = RandomColumns(seed, "2.2")
    rows = pa.table({f"c{i}": generator.column(200, 400).expected for i in range(3 * COLUMNS)})
    table = connection.create_table(name := uuid.uuid4().hex, rows, rows_per_fragment=120)
    sent = remote.create_table(uuid.uuid4().hex, rows, rows_per_fragment=120)

    while (done := sarissa.run("export", server.root / name, tmp_path / "out.lance", status=None)).returncode:
        refusal = re.search(r"Column '(\w+)' has .*(null structs?|all null)", done.stderr.decode())
        assert refusal, done.stderr.decode()
        table.drop_column(refusal[1])

    for column in table.schema.names:
        for each in (table, sent):
            assert not difference(each.scan([column]).read_all()[column], rows[column])
        exported = lancedb.read(tmp_path / "out.lance", column)
        assert not difference(exported, rows[column].cast(exported.type)), f"{column} of {exported.type}"
        assert exported.type == rows[column].type or f"Column '{column}'" in done.stderr.decode()
