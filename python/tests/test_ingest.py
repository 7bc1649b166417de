"""Rows from frames, datasets and generators."""

import json
import os
import socket
import time
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from random_values import comparable, random_columns

from sarissa import InvalidInputError, _rows

VECTOR = pa.list_(pa.float32(), 2)


def create(connection, data):
    return connection.create_table(uuid.uuid4().hex, data)


def read(data, target=(), **options):
    """The rows as they would be sent to a table with these columns."""
    schema, batches = _rows.source(data, lambda: pa.schema(target), **options)
    return pa.Table.from_batches(batches, schema)


@pytest.fixture(scope="module")
def datasets(tmp_path_factory):
    if not hasattr(socket, "if_nameindex") or [name for _, name in socket.if_nameindex()] != ["lo"]:
        if "RAY_TMPDIR" in os.environ:
            pytest.fail("scripts/offline has left a network other than loopback.")
        pytest.skip("Hugging Face's library contacts its hub, so it is imported only under scripts/offline.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
        import datasets

        assert datasets.config.HF_HUB_OFFLINE
        yield datasets


def test_every_form_of_rows_is_taken_and_only_those_in_memory_are_sent_again(connection):
    rows = pa.table({"id": [1, 2], "text": ["a", "b"]})
    frame, records = rows.to_pandas(), np.array([(1, "a"), (2, "b")], [("id", "i4"), ("text", "U1")])
    items = [rows, *rows.to_batches(), frame, pl.from_arrow(rows), records, rows.to_pylist()]
    held = [*items, rows.to_pydict(), frame.set_index("id"), frame.set_index("id", drop=False), *([i] for i in items)]
    streamed = [*(iter([item]) for item in items), iter([rows.to_pydict()]), iter(rows.to_pylist()), iter(records)]
    streamed += [ds.dataset(rows), ds.dataset(rows).scanner(), pl.from_arrow(rows).lazy(), rows.to_reader()]
    for forms in (held, streamed):
        for data in forms:
            schema, batches = _rows.source(data, lambda: rows.schema)
            assert isinstance(batches, list) == (forms is held), data
            assert pa.Table.from_batches(batches, schema).to_pydict() == rows.to_pydict(), data

    table = create(connection, rows.schema)
    assert table.append(iter([*items, rows.to_pydict()])).rows == 14
    assert table.scan().read_all().to_pylist() == rows.to_pylist() * 7


def test_a_dataset_brings_its_partition_columns(connection, tmp_path):
    rows = pa.table({"id": range(4), "lang": ["de", "de", "en", None]})
    ds.write_dataset(rows, tmp_path, format="parquet", partitioning=["lang"], partitioning_flavor="hive")
    dataset = ds.dataset(tmp_path, partitioning="hive")
    table = create(connection, dataset)
    table.append(dataset.scanner(columns=["lang"], filter=ds.field("id") == 2))

    assert table.scan().read_all().sort_by("id").to_pylist() == [*rows.to_pylist(), {"id": None, "lang": "en"}]
    assert read(dataset.filter(ds.field("id") == 2)).to_pylist() == [{"id": 2, "lang": "en"}]


DATASETS = {
    "whole": lambda dataset: dataset,
    "filtered": lambda dataset: dataset.filter(ds.field("x").is_null() | (ds.field("x") < 5)),
    "union": lambda dataset: ds.dataset([dataset]),
    "scanner": lambda dataset: dataset.scanner(),
}


@pytest.mark.parametrize("form", DATASETS.values(), ids=DATASETS)
def test_a_later_file_of_a_dataset_is_not_changed_to_fit_the_first(tmp_path, form):
    pq.write_table(pa.table({"x": np.ones(1, "f4"), "word": pa.array(["a"]).dictionary_encode()}), tmp_path / "a")
    pq.write_table(pa.table({"x": [0.5], "word": ["b"]}), tmp_path / "b")
    assert read(form(ds.dataset(tmp_path))).to_pydict() == {"x": [1, 0.5], "word": ["a", "b"]}
    for later, message in [({"x": [0.1]}, "'x' that float cannot hold"), ({"y": [1]}, "further column 'y'")]:
        pq.write_table(pa.table(later), tmp_path / "b")
        with pytest.raises(InvalidInputError, match=message):
            read(form(ds.dataset(tmp_path)))

    whole = ds.dataset(tmp_path, pa.schema({"x": pa.float64(), "y": pa.int8()}))
    if form is DATASETS["scanner"]:
        with pytest.raises(InvalidInputError, match="further column 'word'.*in place of the scanner"):
            read(form(whole))
    else:
        assert read(form(whole)).to_pydict() == {"x": [1, None], "y": [None, 1]}


@pytest.mark.parametrize("form", DATASETS.values(), ids=DATASETS)
def test_a_later_text_file_loses_no_column(tmp_path, form):
    (tmp_path / "a").write_text("x\n0.5\n")
    (tmp_path / "b").write_text("x\n2\n")
    assert read(form(ds.dataset(tmp_path, format="csv"))).to_pydict() == {"x": [0.5, 2]}
    (tmp_path / "b").write_text("x,y\n2,3\n")
    with pytest.raises(InvalidInputError, match="further column 'y'"):
        read(form(ds.dataset(tmp_path, format="csv")))


def test_what_a_filter_or_a_scanner_leaves_out_is_not_missed(tmp_path):
    for part, rows in enumerate([{"x": np.ones(1, "f4")}, {"x": [0.5, 2], "y": [1, 2]}, {"x": [0.1]}]):
        (tmp_path / f"part={part}").mkdir()
        pq.write_table(pa.table(rows), tmp_path / f"part={part}" / "rows")
    dataset, part = ds.dataset(tmp_path, partitioning="hive"), ds.field("part")

    assert read(dataset.filter(part == 0)).to_pydict() == {"x": [1], "part": [0]}
    assert read(dataset.scanner(["x"], part < 2)).to_pydict() == {"x": [1, 0.5, 2]}
    assert read(dataset.scanner(["part"])).to_pydict() == {"part": [0, 1, 1, 2]}
    for rows in (dataset.filter(part == 2), dataset.scanner({"twice": ds.field("x") * 2}, part == 2)):
        with pytest.raises(InvalidInputError, match="'x' that float cannot hold"):
            read(rows)


@pytest.mark.parametrize("form", [lambda d: d, lambda d: ds.dataset([d]).filter(ds.field("x") != "")])
def test_a_dataset_is_not_read_far_ahead_of_a_slow_writer(tmp_path, form):
    rows = pa.table({"x": pa.repeat("x" * 10_000, 6400)})
    pq.write_table(rows, tmp_path / "a.parquet", row_group_size=100)
    before = pa.total_allocated_bytes()
    batches = iter(_rows.source(form(ds.dataset(tmp_path)), lambda: rows.schema)[1])
    first = next(batches)
    time.sleep(0.3)

    assert pa.total_allocated_bytes() - before < 8 << 20
    assert pa.Table.from_batches([first, *batches]).equals(rows)


def test_a_lazy_frame_keeps_its_order_and_with_no_rows_its_types():
    lazy = pl.LazyFrame({"id": range(300_000)}).with_columns(text=pl.col("id").cast(pl.String).cast(pl.Categorical))
    assert read(lazy.filter(pl.col("id") % 2 == 0))["text"].to_pylist() == [str(i) for i in range(0, 300_000, 2)]
    assert read(lazy.filter(pl.col("id") < 0)).schema == pa.schema({"id": pa.int64(), "text": pa.string()})


@pytest.mark.parametrize("target", [(), [("x", pa.binary())]])
@pytest.mark.parametrize("form", [lambda x: {"x": x}, lambda x: {"x": pa.array([x])}, lambda x: pa.table({"x": [x]})])
def test_a_generator_is_read_only_a_little_ahead(form, target):
    made = sent = 0

    def items():
        nonlocal made
        for made in range(1, 81):
            yield form(bytes([made]) * (1 << 20))

    for batch in _rows.source(items(), lambda: pa.schema(target))[1]:
        assert made - sent <= 25
        sent += batch.num_rows
    assert sent == 80


def test_a_generator_may_use_its_memory_again(connection):
    numbers, row = np.zeros(2), {"id": 0, "v": np.zeros(2), "meta": {"tags": [""]}}

    def batches():
        for i in range(3):
            numbers[:] = i
            yield pa.record_batch({"x": numbers})

    def rows():
        for i in range(3):
            row["id"], row["v"][:], row["meta"]["tags"][0] = i, i, str(i)
            yield row

    table = create(connection, batches())
    table.append(pa.RecordBatchReader.from_batches(table.schema, batches()))

    assert table.scan().read_all()["x"].to_pylist() == [0, 0, 1, 1, 2, 2] * 2
    assert read(rows()).to_pylist() == [{"id": i, "v": [i, i], "meta": {"tags": [str(i)]}} for i in range(3)]


def test_the_types_of_the_table_tell_a_row_from_columns():
    tokens = [("ids", pa.list_(pa.int8())), ("v", VECTOR)]
    row = {"ids": [1, 2], "v": np.ones(2, "f4")}
    expected = [{"ids": [1, 2], "v": [1, 1]}]

    assert read(iter([row]), tokens).to_pylist() == expected
    assert read(iter([{name: [value] for name, value in row.items()}]), tokens).to_pylist() == expected
    assert read(iter([[row]])).to_pylist() == read([row]).to_pylist() == expected
    assert read(iter([row]), {"ids": pa.int8()}).to_pydict() == {"ids": [1, 2], "v": [1, 1]}


def test_a_dict_that_may_be_a_row_or_columns_is_refused_with_both_ways_on(connection):
    tokens = {"ids": [1, 2], "mask": [1, 1]}
    for item in (tokens, {"ids": [1]}, {"ids": np.ones((2, 3))}):
        with pytest.raises(InvalidInputError, match=r"ambiguous.*yield \[row\].*yield pyarrow.table\(columns\)"):
            connection.create_table("tokens", iter([item]))
    assert "tokens" not in connection.tables()

    assert create(connection, iter([[tokens]])).scan().read_all().to_pylist() == [tokens]
    for columns in (pa.table(tokens), {**tokens, "ids": pa.array([1, 2])}, dict(pd.DataFrame(tokens))):
        assert read(iter([columns])).to_pydict() == tokens


def test_the_first_items_together_give_the_types_of_a_new_table():
    items = [{"x": pa.nulls(1), "v": [[]]}, {"x": [1], "v": [["a"]], "late": [True]}, {"x": [0.5]}]
    assert read(iter(items)).to_pydict() == {"x": [None, 1, 0.5], "v": [[], ["a"], None], "late": [None, True, None]}


@pytest.mark.parametrize(
    ("first", "later", "message"),
    [
        ([1], [2, 0.5], r"'x' is int64, and cannot hold the double 0.5 exactly, in row 1,025 .*from a schema"),
        ([1], ["1"], "cannot hold the string '1'"),
        (np.ones(1, "f4"), [0.1], "cannot hold the double 0.1"),
        ([0.5], [2**53 + 1], "cannot hold the int64 9007199254740993"),
        ([0.5], [Decimal("0.12345678901234567890123")], "cannot hold the decimal"),
        ([{"a": 1}], [{"a": 1, "b": 2}], "cannot hold the struct"),
        ([pd.Timestamp(0)], [pd.Timestamp(1)], r"cannot hold the timestamp\[ns\]"),
        ([pd.Timestamp(0)], [pd.Timestamp(0, tz="UTC")], "cannot hold the timestamp"),
        (np.ones((1, 2)), np.ones((1, 3)), "cannot hold the fixed_size_list"),
        ([None], [1], "'x' do not show its type"),
    ],
)
def test_a_later_item_is_never_changed_to_fit(first, later, message):
    early = {"x": read({"x": first}, adds_columns=False)["x"]}
    with pytest.raises(InvalidInputError, match=message):
        read(iter([early] * 1024 + [{"x": later}]))


def test_a_stream_that_is_refused_or_raises_commits_nothing(connection, make_table):
    table = make_table(1)
    first = pa.table({"id": range(1, 400_000), "text": pa.repeat("x", 399_999)})

    def items(error, *before):
        yield from before
        raise error

    for error in (TypeError("mine"), pa.ArrowInvalid("mine"), OSError("mine")):
        for write in (table.append, lambda data: connection.create_table("raises", data)):
            for data in (items(error), items(error, first), {"id": items(error, 1)}):
                with pytest.raises(type(error)) as raised:
                    write(data)
                assert raised.value is error
    for data, message in [
        ([first, {"id": [1.5], "text": ["a"]}], "'id' is int64, and cannot hold the double 1.5 .* row 399,999"),
        ([first, {"id": [0], "text": ["a"], "more": [1]}], "column 'more', which the first rows lack"),
        ([first, {"id": [0]}], "Row 399,999 has no 'text'"),
        ([{"id": 5, "text": "a"}, {"id": 0}], "Row 1 has no 'text'"),
        ([first, 7], "an item that is a int"),
    ]:
        with pytest.raises(InvalidInputError, match=message):
            table.merge(iter(data), on="id")

    assert table.version == 1
    assert "raises" not in connection.tables()


def test_gaps_in_a_stream_may_be_filled():
    items = [[{"a": 1, "b": 2}, {"a": 3}], {"b": [4]}]
    filled = read(iter(items), {"a": pa.int8(), "b": pa.int8()}, fills_gaps=True)
    assert filled.to_pydict() == {"a": [1, 3, None], "b": [2, None, 4]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.ones((2, 2)), "no column names"),
        (pd.DataFrame(np.ones((2, 2))), "a column named 0"),
        (pd.DataFrame({"a": [1]}, pd.Index([2], name="a")), "both named 'a'"),
        ([{}, {}], "no columns"),
        ("rows.csv", "Cannot read rows from this str"),
    ],
)
def test_what_has_no_named_columns_is_refused(data, message):
    with pytest.raises(InvalidInputError, match=message):
        read(data)


def test_a_hugging_face_dataset_gives_its_own_rows_in_its_own_order(connection, datasets):
    schema, columns = random_columns(3, nested=10)
    whole = datasets.Dataset(pa.table({"id": range(30), **columns}, schema.insert(0, pa.field("id", pa.int64()))))
    chosen = whole.shuffle(seed=1).select(range(20)).filter(lambda i: i % 3, input_columns="id").with_format("numpy")
    ids = list(map(int, chosen["id"]))
    table = create(connection, chosen)
    table.append(chosen.to_iterable_dataset().skip(2))
    ids += ids[2:]

    assert ids != sorted(ids) and all(i % 3 for i in ids)
    expected = {"id": ids, **{name: [values[i] for i in ids] for name, values in columns.items()}}
    assert comparable(table.scan().read_all().to_pydict()) == comparable(expected)
    assert read(whole.select([])).schema.types == whole.data.schema.types
    doubled = whole.select([2, 1]).with_transform(lambda batch: {"n": [2 * i for i in batch["id"]]})
    assert read(doubled).to_pydict() == {"n": [4, 2]}
    with pytest.raises(InvalidInputError, match=r"one of its splits: \['train'\]"):
        read(datasets.DatasetDict(train=whole))


def test_hugging_face_features_are_stored_as_their_data(connection, datasets, tmp_path):
    (path := tmp_path / "a.png").write_bytes(b"on disk")
    images = [{"bytes": b"inline", "path": None}, {"bytes": None, "path": str(path)}, None]
    grids = [[[1, 2], [3, 4]], [[5, 6], [7, 8]], None]
    features = {
        "image": datasets.Image(),
        "album": datasets.List(datasets.Image()),
        "label": datasets.ClassLabel(names=["cat", "dog"]),
        "grid": datasets.Array2D((2, 2), "int32"),
    }
    rows = {"image": images, "album": [images, None, []], "label": [1, 0, None], "grid": grids}
    dataset = datasets.Dataset(pa.table(rows, datasets.Features(features).arrow_schema))
    table = create(connection, dataset)
    table.append(dataset.to_iterable_dataset())
    table.append(dataset.to_iterable_dataset().take(2))

    images[1]["bytes"] = b"on disk"
    assert table.scan().read_all().to_pydict() == {name: values * 2 + values[:2] for name, values in rows.items()}
    assert json.loads(table.schema.metadata[b"huggingface"])["info"]["features"]["label"]["names"] == ["cat", "dog"]


def test_a_hugging_face_generator_is_streamed_with_or_without_features(datasets):
    rows = [{"ids": [1, 2], "tags": [None, None]}, {"ids": [3], "tags": ["a"]}, {"ids": [], "tags": None}]
    features = datasets.Features(ids=[datasets.Value("int16")], tags=[datasets.Value("string")])
    plain = datasets.IterableDataset.from_generator(lambda: iter(rows))
    typed = datasets.IterableDataset.from_generator(lambda: iter(rows), features)

    for dataset in (plain, plain.with_format("numpy"), typed, typed.map(lambda row: row), typed.shuffle(buffer_size=1)):
        assert read(dataset).to_pylist() == rows
    assert read(typed.filter(lambda row: len(row["ids"]) < 2)).to_pylist() == rows[1:]
    assert read(typed)["ids"].type == pa.list_(pa.int16())


def test_a_streamed_hugging_face_dataset_changes_no_value(datasets):
    rows = {"at": [pd.Timestamp(1)], "n": [0.5], "label": ["dog"]}
    stream = datasets.Dataset(read(rows)).to_iterable_dataset()

    for dataset in (stream, stream.take(1), stream.shuffle(seed=0), stream.map(lambda row: row)):
        assert read(dataset).to_pydict() == rows
    assert read(stream.take(1).cast_column("label", datasets.ClassLabel(names=["cat", "dog"])))["label"][0].as_py() == 1
    with pytest.raises(InvalidInputError, match="'n' that its feature cannot hold"):
        read(stream.take(1).cast_column("n", datasets.Value("int8")))


def test_a_table_is_copied_by_its_scan_dataset_or_lazy_frame(connection, make_table):
    table = make_table(25)
    for rows in (table.scan(), table.dataset(), table.to_polars()):
        assert create(connection, rows).scan().read_all().to_pydict() == table.scan().read_all().to_pydict()
    with pytest.raises(InvalidInputError, match=r"Give its scan\(\)"):
        create(connection, table)
    with pytest.raises(InvalidInputError, match=r"pyarrow.dataset.dataset\(path\)"):
        table.append("rows.parquet")
    assert table.overwrite(table.dataset().filter(ds.field("id") < 2)).rows == 2
