"""DuckDB, pyarrow, Polars and Ray Data on a table, against what each makes of the same rows in memory."""

import datetime as dt
import operator
import os
import pickle
import random
import subprocess
import sys
import uuid
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pytest
from conftest import SOURCES

from sarissa import ConflictError, InvalidInputError, NotFoundError, UnsupportedFeatureError
from sarissa._channel import Channel, encode_schema

NAN, INF = float("nan"), float("inf")
MOMENTS = [
    dt.datetime(1969, 12, 31, 23, 59, 59, 999000),
    dt.datetime(2024, 3, 31, 1, 30),
    dt.datetime(2024, 3, 31, 1, 30, 0, 500),
]
INSTANTS = [moment.replace(tzinfo=dt.timezone.utc) for moment in MOMENTS]
FLOATS = [0.1, float(np.float32(0.1)), 0.5, 0.0, -0.0, NAN, INF, -INF, 16777216.0, 1e-40, 1e30]
TEXTS = [
    "",
    "a",
    "a%",
    "a_",
    "ab",
    "a!",
    "it's",
    "' OR TRUE --",
    "back\\",
    "é",
    "😀",
    "\uffff",
    "nul\0",
    "two\nlines",
    "1",
]
# By column: its type, the values that it holds, and further literals.
COLUMNS = {
    "small": (pa.int8(), [-128, -1, 0, 1, 127], [1000, 0.5]),
    "large": (pa.int64(), [-(2**63), 0, 7, 2**53, 2**53 + 1, 2**63 - 1], []),
    "unsigned": (pa.uint64(), [0, 5, 2**63 - 1], [-1]),
    "single": (pa.float32(), FLOATS, [0, 16777217]),
    "double": (pa.float64(), FLOATS, [0, 1]),
    "flag": (pa.bool_(), [True, False], []),
    'odd "name"': (pa.string(), TEXTS, []),
    "meta.n": (pa.int32(), [1, 2, 3], []),
    "select": (pa.large_binary(), [b"", b"\0", b"'", b"\xff"], []),
    "day": (pa.date32(), [dt.date(1, 1, 1), dt.date(1969, 12, 31), dt.date(2024, 2, 29)], []),
    "naive": (pa.timestamp("ns"), MOMENTS, []),
    "zoned": (pa.timestamp("ms", "Europe/Berlin"), INSTANTS[:2], INSTANTS[2:]),
    "instant": (pa.timestamp("us", "UTC"), INSTANTS, []),
    "price": (pa.decimal128(9, 2), [Decimal("-1.50"), Decimal("0.00"), Decimal("9.99")], [Decimal("9.991"), 0]),
}
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def random_rows(count=240):
    rng = random.Random(1)
    columns = {name: pa.array(rng.choices([*held, None], k=count), kind) for name, (kind, held, _) in COLUMNS.items()}
    meta = pa.array(rng.choices([None, {"n": None}, {"n": 1}, {"n": 2}], k=count))
    return pa.table({"id": range(count), **columns, "meta": meta})


ROWS = random_rows()


def random_predicate(rng, column, is_in, extras, depth=3):
    """`extras` make a library's own kinds of condition."""
    choice = rng.random()
    if depth and choice < 0.55:
        left, right = (random_predicate(rng, column, is_in, extras, depth - 1) for _ in range(2))
        return ~left if choice < 0.2 else left & right if choice < 0.4 else left | right
    name = rng.choice(list(COLUMNS))
    _, held, further = COLUMNS[name]
    choice = rng.random()
    if choice < 0.5:
        return rng.choice(COMPARISONS)(column(name), rng.choice(held + further))
    if choice < 0.7:
        return is_in(column(name), rng.choices([*held, *further, None], k=rng.randrange(4)))
    return column(name).is_null() if choice < 0.8 else rng.choice(extras)(rng)


def agreeing(requests, predicates, in_memory, on_table, refusals):
    """Compares the ids of each predicate that the library takes, and gives the share that was pushed down."""
    pushed = []
    for predicate in predicates:
        try:
            expected = in_memory(predicate)
        except refusals:
            continue
        requests.clear()
        assert on_table(predicate) == expected, (predicate, requests)
        pushed.append(any(request.get("where") for request in requests))
    assert len(pushed) > len(predicates) / 2
    return sum(pushed) / len(pushed)


@pytest.fixture
def table(connection):
    return connection.create_table(uuid.uuid4().hex, ROWS, rows_per_fragment=120)


@pytest.fixture
def requests(monkeypatch):
    """The reads and plans that this process asks for."""
    seen, get, action = [], Channel.get, Channel.action

    def noting_action(self, name, request):
        seen.extend([request] if name == "plan" else [])
        return action(self, name, request)

    monkeypatch.setattr(Channel, "get", lambda self, request: seen.append(request) or get(self, request))
    monkeypatch.setattr(Channel, "action", noting_action)
    return seen


def ids(rows):
    return rows["id"].to_pylist()


def asked(request):
    return request["columns"], request["where"], request.get("limit")


@pytest.mark.engine
def test_pyarrow_filters_give_what_they_give_in_memory(table, requests):
    text = pc.field('odd "name"')
    extras = [
        lambda rng: pc.field("flag"),
        lambda rng: pc.field("meta", "n") == 1,
        lambda rng: pc.field("meta", "n").is_null(),
        lambda rng: pc.field("meta").is_valid(),
        lambda rng: pc.field("single").is_nan(),
        lambda rng: pc.field("double").is_null(nan_is_null=True),
        lambda rng: pc.scalar(rng.choice(FLOATS)) < pc.field("double"),
        lambda rng: pc.starts_with(text, rng.choice(TEXTS)),
        lambda rng: pc.starts_with(text, "A", ignore_case=True),
        lambda rng: pc.field("small") < pc.field("meta.n"),
        lambda rng: pc.field(1) > 0,
    ]
    rng, dataset, memory = random.Random(2), table.dataset(), ds.dataset(ROWS)

    def is_in(column, values):
        try:
            return pc.is_in(column, pa.array(values), skip_nulls=rng.random() < 0.5)
        except pa.ArrowException:
            return column.is_valid()

    predicates = [random_predicate(rng, pc.field, is_in, extras, i % 4) for i in range(300)]
    share = agreeing(
        requests,
        predicates,
        lambda predicate: ids(memory.to_table(["id"], predicate)),
        lambda predicate: ids(dataset.to_table(["id"], predicate)),
        pa.ArrowException,
    )
    assert share > 0.5


@pytest.mark.engine
def test_polars_filters_give_what_they_give_in_memory(table, requests):
    text = pl.col('odd "name"')
    extras = [
        lambda rng: pl.col("flag"),
        lambda rng: pl.col("meta").struct.field("n") == 1,
        lambda rng: pl.col("meta").struct.field("n").is_null(),
        lambda rng: pl.col("meta").is_not_null(),
        lambda rng: pl.col("single").is_nan(),
        lambda rng: pl.col("double").is_not_nan(),
        lambda rng: pl.col("double").is_between(0, 0.5, rng.choice(["both", "left", "right", "none"])),
        lambda rng: pl.lit(rng.choice(FLOATS)) < pl.col("single"),
        lambda rng: text.str.starts_with(rng.choice(TEXTS)),
        lambda rng: text.ne_missing("a"),
        lambda rng: (pl.col("small") & 1) == 1,
    ]
    rng, frame, memory = random.Random(3), table.to_polars(), pl.from_arrow(ROWS)

    def is_in(column, values):
        try:
            return column.is_in(values, nulls_equal=rng.random() < 0.5)
        except TypeError:
            return column.is_not_null()

    predicates = [random_predicate(rng, pl.col, is_in, extras, i % 4) for i in range(200)]
    share = agreeing(
        requests,
        predicates,
        lambda predicate: memory.filter(predicate)["id"].to_list(),
        lambda predicate: frame.filter(predicate).select("id").collect()["id"].to_list(),
        pl.exceptions.PolarsError,
    )
    assert share > 0.4


@pytest.mark.engine
def test_duckdb_filters_give_what_they_give_in_memory(table, requests):
    rng, database = random.Random(4), duckdb.connect()
    database.register("stored", table.dataset())
    database.register("memory", ROWS)

    def condition():
        name = rng.choice(list(COLUMNS))
        quoted, values = '"' + name.replace('"', '""') + '"', rng.choices(COLUMNS[name][1] + COLUMNS[name][2], k=2)
        test = rng.choice(["= ?", "!= ?", "< ?", ">= ?", "IN (?, ?)", "BETWEEN ? AND ?", "IS NULL", "IS NOT NULL"])
        return f"{quoted} {test}", values[: test.count("?")]

    def query(source, conditions):
        text, values = " AND ".join(text for text, _ in conditions), sum((values for _, values in conditions), [])
        return database.execute(f"SELECT id FROM {source} WHERE {text} ORDER BY id", values).fetchall()

    predicates = [[condition() for _ in range(1 + i % 2)] for i in range(100)]
    share = agreeing(requests, predicates, lambda p: query("memory", p), lambda p: query("stored", p), duckdb.Error)
    assert share > 0.5


def test_duckdb_queries_one_version_many_times(make_table, requests):
    table, database = make_table(), duckdb.connect()
    database.register("docs", table.dataset())
    table.delete("id < 45")

    assert database.sql("SELECT text FROM docs WHERE id = 7").fetchall() == [("row 7",)]
    assert list(map(asked, requests)) == [(["id", "text"], '"id" = 7', None)]
    assert database.sql("SELECT count(*), sum(id) FROM docs").fetchall() == [(50, 1225)]
    assert asked(requests[-1]) == (["id"], None, None)
    joined = "SELECT a.id, b.text FROM docs a JOIN docs b ON a.id + 1 = b.id WHERE a.id IN (3, 48) ORDER BY 1"
    assert database.sql(joined).fetchall() == [(3, "row 4"), (48, "row 49")]
    assert database.sql("SELECT id FROM docs LIMIT 2").fetchall() == [(0,), (1,)]
    database.close()


def test_a_dataset_has_the_methods_of_pyarrows(make_table, requests):
    table, field = make_table(), pc.field("id")
    dataset = pickle.loads(pickle.dumps(table.dataset(where="id >= 10 OR id < 0 -- a comment")))
    narrowed = dataset.filter(field < 20).filter(field != 11)
    scanner = narrowed.scanner({"twice": field * 2}, batch_size=4)

    assert (ids(dataset.head(2)), requests[-1]["limit"]) == ([10, 11], 2)
    assert (ids(narrowed.head(2)), ids(narrowed.head(0)), requests[-1]["limit"]) == ([10, 12], [], None)
    assert (ids(dataset.take([3, 0, 3])), ids(narrowed.take([3, 0]))) == ([13, 10, 13], [14, 10])
    assert (dataset.count_rows(), narrowed.count_rows(), dataset.count_rows(field > 47)) == (40, 9, 2)
    assert (dataset.to_table([]).num_rows, dataset.to_table([], pc.scalar(True)).num_rows) == (40, 40)
    assert [batch.num_rows for batch in scanner.to_batches()] == [4, 4, 1]
    assert scanner.to_table() == pa.table(scanner) == pa.table({"twice": [20, *range(24, 40, 2)]})
    assert ids(narrowed.sort_by([("id", "descending")]).head(1)) == [19]
    assert narrowed.join(dataset, "id", right_suffix="_right").count_rows() == 9
    assert dataset.to_table(filter=field > 99) == table.schema.empty_table()
    assert pl.scan_pyarrow_dataset(dataset).filter(pl.col("id") < 12).collect()["id"].to_list() == [10, 11]
    with pytest.raises(TypeError, match="filters"):
        dataset.to_table(filters=field > 99)


@pytest.mark.engine
def test_a_filter_that_sql_cannot_hold_is_still_applied(table):
    field, dataset = pc.field("id"), table.dataset(["id", "meta"])
    long, deep = field == 0, field == 0
    for i in range(1, 120):
        long, deep = long | (field == 2 * i), (deep & (field >= 0)) | (field == 2 * i)

    for predicate in (long, deep, field.isin(range(0, 100_000, 2))):
        assert ids(dataset.to_table(filter=predicate)) == list(range(0, 240, 2))


@pytest.mark.engine
def test_a_selected_field_can_be_filtered(connection):
    table = connection.create_table("nested", pa.table({"meta": [{"n": 1}, {"n": 2}, None]}))

    assert table.dataset(["meta.n"]).to_table(filter=pc.field("meta.n") == 2).to_pydict() == {"meta.n": [2]}
    assert table.to_polars(["meta.n", "_rowid"]).filter(pl.col("_rowid") == 1).collect().rows() == [(2, 1)]


@pytest.mark.engine
def test_no_rows_of_a_nested_extension_type_can_be_made(connection, cluster):
    nested = pa.StructArray.from_arrays([pa.array([bytes(16)], pa.uuid())], ["uuid"])
    table = connection.create_table("t", pa.table({"id": [1], "nested": nested}))
    (task,) = table.to_ray(where="id = 0")._logical_plan.dag._datasource.get_read_tasks(1)
    loader = table.loader(batch_size=1, rank=1, world_size=2)

    for rows in (*task(), *loader, table.dataset().take([])):
        assert (rows.num_rows, rows.schema) == (0, table.schema)
    assert table.to_polars().select("id").collect()["id"].to_list() == [1]


@pytest.mark.engine
def test_what_bypasses_python_is_refused(make_table, tmp_path):
    dataset, other = make_table().dataset(), ds.dataset(pa.table({"id": [1]}))

    for call in (
        lambda: ds.Scanner.from_dataset(dataset).to_table(),
        lambda: ds.Scanner.from_dataset(dataset).count_rows(),
        lambda: ds.Dataset.scanner(dataset).head(1),
        lambda: ds.dataset([dataset, dataset]).to_table(),
        lambda: other.join(dataset, "id").to_table(),
        lambda: dataset.get_fragments(),
        lambda: dataset.replace_schema(other.schema),
        lambda: dataset.files,
    ):
        with pytest.raises((OSError, UnsupportedFeatureError), match="Only its own methods"):
            call()
    with pytest.raises((TypeError, ValueError), match="Scanner"):
        ds.write_dataset(dataset, tmp_path, format="parquet")
    ds.write_dataset(dataset.scanner().to_reader(), tmp_path, format="parquet")
    assert ds.dataset(tmp_path).count_rows() == 50


def test_a_dataset_never_reads_another_table_of_its_name(connection):
    dataset = connection.create_table("t", {"id": [1]}).dataset()
    connection.drop_table("t")
    connection.create_table("t", {"id": [2]})

    with pytest.raises(NotFoundError):
        dataset.to_table()


@pytest.mark.engine
def test_a_process_ends_while_queries_have_rows_left(make_table, server, on_path):
    script = """if True:
        import sys, duckdb, polars, sarissa
        table = sarissa.connect(sys.argv[1]).table(sys.argv[2])
        docs = table.dataset()
        unfinished = duckdb.sql("SELECT id FROM docs")
        print(unfinished.fetchone(), duckdb.sql("SELECT id FROM docs LIMIT 1").fetchall())
        print(table.to_polars().filter(polars.col("id") > 4).head(1).collect()["id"][0])
    """
    command = [sys.executable, "-c", script, server.root, make_table(30_000, 1000).name]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=60, env={**os.environ, "PYTHONPATH": SOURCES}
    )

    assert (done.returncode, done.stdout) == (0, "(0,) [(0,)]\n5\n"), done.stderr


def test_polars_pushes_down_columns_filters_and_limits(make_table, requests):
    table = make_table()
    frame, late = table.to_polars(), pl.col("id") >= 2
    table.delete("id < 45")

    assert frame.filter(late).select("id").head(2).collect().rows() == [(2,), (3,)]
    assert asked(requests[-1])[:2] == (["id"], '"id" >= 2')
    assert frame.select("text").head(1).collect().rows() == [("row 0",)]
    assert asked(requests[-1]) == (["text"], None, 1)
    assert frame.head(3).filter(late).collect().rows() == [(2, "row 2")]
    assert frame.select(pl.len()).collect().item() == frame.join(frame, on="id").collect().height == 50
    assert frame.filter(pl.col("id") > 99).collect().schema == frame.collect_schema()
    assert frame.filter(pl.col("id") == pl.col("id").max()).collect(engine="streaming").rows() == [(49, "row 49")]


def test_a_large_fragment_is_planned_as_several_parts(connection):
    values = [random.Random(i).randbytes(100) for i in range(10_000)]
    table = connection.create_table("t", {"id": range(10_000), "value": values})
    table.append({"id": [10_000], "value": [b""]})
    table.delete("id BETWEEN 1000 AND 4999")
    parts = table.plan(["id", "value"], where="id != 7", part_bytes=128 << 10)
    found = [ids(table.read(part).read_all()) for part in parts]

    assert len(table.plan()) == 1
    assert 8 <= len(parts) <= 10 and max(map(len, found)) <= 1250
    assert sum(found, []) == [i for i in range(10_001) if i != 7 and not 1000 <= i < 5000]
    assert 2048 <= len(table.plan(part_bytes=1)) <= 4096


@pytest.mark.engine
def test_ray_filters_give_what_they_give_in_memory(table, requests, cluster):
    """The read tasks run here, since Ray takes a second for each dataset."""
    from ray.data.block import BlockAccessor
    from ray.data.expressions import col, lit

    extras = [
        lambda rng: col("flag"),
        lambda rng: col("double").is_not_null(),
        lambda rng: lit(rng.choice(FLOATS)) < col("double"),
        lambda rng: col("small") < col("meta.n"),
    ]
    rng, source = random.Random(5), table.to_ray()._logical_plan.dag._datasource.apply_projection({"id": "id"})

    def is_in(column, values):
        try:
            return column.is_in(values) if rng.random() < 0.5 else column.not_in(values)
        except (pa.ArrowException, TypeError, ValueError):
            return column.is_not_null()

    def read(predicate):
        return [i for task in source.apply_predicate(predicate).get_read_tasks(2) for rows in task() for i in ids(rows)]

    predicates = [random_predicate(rng, col, is_in, extras, i % 4) for i in range(150)]
    memory = BlockAccessor.for_block(ROWS)
    assert agreeing(requests, predicates, lambda p: ids(memory.filter(p)), read, pa.ArrowException) > 0.5


@pytest.mark.flight
def test_ray_tasks_read_one_version(make_table, requests, cluster):
    from ray.data.expressions import col

    table = make_table()
    dataset = table.to_ray(where="id >= 10")
    table.delete("id < 45")
    renamed = dataset.rename_columns({"text": "words"}).filter(expr=col("words") < "row 12").select_columns(["id"])

    assert renamed.take_all() == [{"id": 10}, {"id": 11}]
    assert asked(requests[-1])[1] == "(id >= 10\n) AND (\"text\" < 'row 12')"
    assert dataset.select_columns(["id"]).sum("id") == 1180
    assert asked(requests[-1])[0] == ["id"]
    assert all("fragments" not in request for request in requests), "The driver has read rows."
    assert dataset.filter(expr=col("id") > 99).count() == 0
    copied = dataset.with_column("copy", col("id")).select_columns(["copy", "id"])
    assert copied.take_all() == [{"copy": i, "id": i} for i in range(10, 50)]


def test_ray_tasks_write_in_one_commit(connection, cluster):
    def embed(batch):
        return {**batch, "vector": np.repeat(batch["id"][:, None], 2, axis=1).astype("float32")}

    rows = cluster.data.range(40, override_num_blocks=4).map_batches(embed)
    table = connection.create_table("t", rows, rows_per_fragment=5)
    assert (table.version, table.fragment_count) == (1, 8)
    assert table.schema.field("vector").type == pa.list_(pa.float32(), 2)

    frames = cluster.data.from_pandas([pd.DataFrame({"id": [i]}, index=pd.Index([7], name="i")) for i in (40, 41)])
    first, again = table.append(frames, key="k"), table.append(frames, key="k")
    assert [(commit.version, commit.rows, commit.repeated) for commit in (first, again)] == [
        (2, 2, False),
        (2, 2, True),
    ]
    found = table.scan().read_all().sort_by("id")
    assert found.to_pydict() == {"id": list(range(42)), "vector": [[i, i] for i in range(40)] + [None] * 2}

    assert table.overwrite(table.to_ray(where="id < 3")).version == 3
    assert sorted(ids(table.scan().read_all())) == [0, 1, 2]
    assert table.verify().problems == []


@pytest.mark.parametrize("shape", [(2,), (2, 3)])
def test_rays_tensors_become_arrows_from_either_kind_of_block(shape, cluster):
    from ray.air.util.tensor_extensions.pandas import TensorArray

    from sarissa._ray_sink import _source

    values = np.arange(3 * np.prod(shape)).reshape(3, *shape)
    frame = pd.DataFrame({"x": TensorArray(values), "id": [0, 1, 2]})
    kind = pa.list_(pa.int64(), 2) if len(shape) == 1 else pa.fixed_shape_tensor(pa.int64(), shape)

    for block in (frame[2:], pa.Table.from_pandas(frame).slice(2)):
        schema, batches = _source(block, pa.schema([]))
        assert schema.types == [kind, pa.int64()]
        assert pa.Table.from_batches(batches).to_pydict() == {"x": [values[2].ravel().tolist()], "id": [2]}


@pytest.mark.flight
def test_a_ray_task_that_dies_or_fails_adds_no_rows(make_table, cluster, tmp_path, monkeypatch):
    from sarissa import _ray_sink

    class Dying(_ray_sink.SarissaDatasink):
        def write(self, blocks, ctx):
            written = super().write(blocks, ctx)
            if ctx.task_idx == 1 and not (died := tmp_path / "died").exists():
                died.touch()
                os._exit(1)
            return written

    def spoil(batch):
        return pa.table({"id": ["x"]}) if 19 in batch["id"].to_pylist() else batch

    table, rows = make_table(1), cluster.data.range(20, override_num_blocks=2)
    with pytest.raises(InvalidInputError):
        table.overwrite(rows.map_batches(spoil, batch_format="pyarrow"))
    assert table.version == 1

    monkeypatch.setattr(_ray_sink, "SarissaDatasink", Dying)
    table.append(rows)
    assert (tmp_path / "died").exists()
    assert (table.version, sorted(ids(table.scan().read_all()))) == (2, [0, *range(20)])


class Write:
    """The calls that Ray's driver and tasks make."""

    def __init__(self, connection, name, op, **fields):
        self.channel = connection._channel
        begun = self.channel.action("write.begin", {"table": name, "op": op, **fields})
        self.request = {"table": name, "write": begun["write"]}

    def part(self, *values):
        batch = pa.record_batch({"id": pa.array(values, pa.int64())})
        return self.channel.put({**self.request, "op": "part"}, batch.schema, [batch])["part"]

    def commit(self, parts, **fields):
        return self.channel.action("write.commit", {**self.request, "parts": parts, **fields})


def test_a_write_takes_only_its_own_parts_and_commits_once(connection, make_table, server):
    table, elsewhere = make_table(1), make_table(1)
    write, other = Write(connection, table.name, "append"), Write(connection, table.name, "overwrite")
    first, second, empty, foreign = write.part(1), write.part(2), write.part(), other.part(9)
    own_record = write.request["write"].partition("-")[2]

    for parts in ([first, first], [foreign], ["../table"], [own_record], None):
        with pytest.raises(InvalidInputError):
            write.commit(parts)
    for fields in ({"write": "../.."}, {"key": "another"}):
        with pytest.raises(InvalidInputError):
            write.commit([first], **fields)
    with pytest.raises(ConflictError):
        write.commit([first], table=elsewhere.name)
    assert [write.commit(parts)["repeated"] for parts in ([second, empty, first], [first])] == [False, True]
    assert (ids(table.scan().read_all()), elsewhere.version) == ([0, 2, 1], 1)

    table.cleanup(older_than=dt.timedelta(0))
    assert len(list((server.root / table.name / "data").iterdir())) == 3
    with pytest.raises(ConflictError):
        other.commit([foreign])
    assert (ids(table.scan().read_all()), table.verify().problems) == ([0, 2, 1], [])


def test_a_write_that_an_overwrite_has_overtaken_is_refused(connection, make_table):
    table = make_table(1)
    writes = [Write(connection, table.name, op) for op in ("append", "overwrite")]
    table.overwrite({"id": [5]})

    for write, parts in zip(writes, ([writes[0].part(1)], []), strict=True):
        with pytest.raises(ConflictError):
            write.commit(parts)
    assert ids(table.scan().read_all()) == [5]


def test_a_creation_that_is_repeated_or_overtaken_harms_no_table(connection, server):
    schema = encode_schema(pa.schema({"id": pa.int64()}))
    write, rival = (Write(connection, "t", "create", schema=schema, cluster_by=["id"]) for _ in range(2))
    parts, rivals = [write.part(1, 2, 1)], [rival.part(3)]
    assert "t" not in connection.tables()

    write.commit(parts)
    with pytest.raises(ConflictError, match="made its table already"):
        write.commit(parts)
    with pytest.raises(InvalidInputError, match="already a table"):
        rival.commit(rivals)
    table = connection.table("t")
    assert (sorted(ids(table.scan().read_all())), table.fragment_count) == ([1, 1, 2], 2)
    assert (list(table.info().cluster_by), table.verify().problems) == (["id"], [])

    connection.drop_table("t")
    with pytest.raises(ConflictError):
        rival.commit(rivals)
    assert "t" not in connection.tables()
