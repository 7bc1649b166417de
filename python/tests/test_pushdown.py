"""DuckDB, pyarrow and Polars on a table, against what each makes of the same rows in memory."""

import os
import pickle
import random
import subprocess
import sys
import uuid

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pytest
from conftest import SOURCES
from random_filters import COLUMNS, FLOATS, INF, NAN, ROWS, TEXTS, agreeing, asked, ids, random_predicate

from sarissa import NotFoundError, UnsupportedFeatureError


@pytest.fixture
def table(connection):
    return connection.create_table(uuid.uuid4().hex, ROWS, rows_per_fragment=120)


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
def test_duckdb_filters_give_what_they_give_on_its_own_tables(table, requests):
    rng, database = random.Random(4), duckdb.connect()
    database.register("stored", table.dataset())
    database.execute("CREATE TABLE memory AS FROM ROWS")

    def condition():
        name = rng.choice(list(COLUMNS))
        # DuckDB cuts a zoned time to its column's unit before it hands the filter over.
        literals = COLUMNS[name][1] + ([] if name == "zoned" else COLUMNS[name][2])
        quoted, values = '"' + name.replace('"', '""') + '"', rng.choices(literals, k=2)
        test = rng.choice(["= ?", "!= ?", "< ?", ">= ?", "IN (?, ?)", "BETWEEN ? AND ?", "IS NULL", "IS NOT NULL"])
        return f"{quoted} {test}", values[: test.count("?")]

    def query(source, conditions):
        text, values = " AND ".join(text for text, _ in conditions), sum((values for _, values in conditions), [])
        return database.execute(f"SELECT id FROM {source} WHERE {text} ORDER BY id", values).fetchall()

    predicates = [[condition() for _ in range(1 + i % 2)] for i in range(100)]
    share = agreeing(requests, predicates, lambda p: query("memory", p), lambda p: query("stored", p), duckdb.Error)
    assert share > 0.5


def test_duckdb_compares_floats_as_in_its_own_tables_and_pyarrow_by_its_own_rule(connection, requests):
    numbers = [0.5, 0.75, 0.0, -0.0, NAN, -NAN, INF, -INF, None]
    columns = {"single": pa.array(numbers, pa.float32()), "double": pa.array(numbers[::-1])}
    meta = pa.array([{"x": number} for number in numbers[1:]] + [None])
    rows = pa.table({"id": range(9), **columns, "meta": meta})
    dataset, database = connection.create_table("floats", rows).dataset(), duckdb.connect()
    database.register("stored", dataset)
    database.execute("CREATE TABLE own AS FROM rows")
    tests = [
        f"{sign} {value}" for sign in ("=", "!=", "<", "<=", ">", ">=") for value in ("0.6", "0", "'inf'", "'nan'")
    ]
    tests += ["IN (0, 0.75)", "IN ('nan', 0.5)", "NOT IN (0, 'nan')", "BETWEEN 0.5 AND 'nan'", "IS NULL"]
    conditions = [f"{column} {test}" for column in ("single", "double", "meta.x") for test in tests]
    conditions += ["single > 0.6 AND double >= 0 AND id > 1", "double < 0 OR double > 0.6", "NOT single < 0.6"]
    conditions += ["double IN (SELECT double FROM own WHERE id IN (3, 5))"]

    for condition in conditions:
        own, stored = (f"SELECT id FROM {source} WHERE {condition} ORDER BY id" for source in ("own", "stored"))
        assert database.sql(stored).fetchall() == database.sql(own).fetchall(), condition
    assert database.sql("SELECT id FROM stored WHERE single > 0.6").fetchall() == [(1,), (4,), (5,), (6,)]
    assert '"single" > ' in requests[-1]["where"]
    with pytest.raises(duckdb.Error, match="Write IS NOT NULL"):
        database.sql("SELECT double FROM stored WHERE single <= 'nan'").fetchall()

    above = pc.field("single") > 0.6
    assert ids(dataset.to_table(filter=above)) == ids(dataset.scanner(filter=above).to_table()) == [1, 6]
    database.register("narrowed", dataset.filter(above))
    assert database.sql("SELECT id FROM narrowed WHERE single > 0").fetchall() == [(1,), (6,)]
    database.close()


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
