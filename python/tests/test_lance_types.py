"""What LanceDB and pylance store in ways of their own: imported, changed, and exported for them to read."""

import uuid

import lance
import pyarrow as pa
import pytest
from random_columns import BLOB_V1, BLOB_V2, BLOB_V2_TYPE, PACKED, Column, blobs_v2, given_table, plain

from sarissa import SarissaError, connect

VECTOR = pa.list_(pa.float32(), 2)
MAP = pa.map_(pa.string(), pa.int32())
MAPS = pa.array([[("a", 1), ("b", None)], None, []], MAP)
DOCUMENTS = pa.array(['{"a":[1,null,"é"]}', None, "7"], pa.json_())
WORDS = pa.array(["b", None, "b"])

# By default LanceDB keeps the first in the data file, the second in a shared sidecar, and the third in its own.
IMAGES = pa.array([b"a", b"b" * 100_000, b"c" * (2 << 20)], pa.large_binary())

COLUMNS = {
    "blob": blobs_v2(IMAGES, {"lance-encoding:blob-dedicated-size-threshold": str(1 << 20)}),
    "map": plain(MAPS),
    "dictionary": Column(WORDS.dictionary_encode(), WORDS),
    "offset": plain(pa.array([1, None, 3], pa.timestamp("us", "+00:00"))),
    "vectors": plain(pa.array([[[1, 2], [3, 4]], None, [[5, None], [7, 8]]], pa.list_(VECTOR, 2))),
    "json": plain(DOCUMENTS),
    "packed": plain(pa.array([{"x": 1, "y": "a"}, {"x": 2, "y": ""}, {"x": 3, "y": "c"}]), PACKED),
}


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source.lance"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.lance"


@pytest.fixture
def location(server):
    return server.root / uuid.uuid4().hex


@pytest.fixture
def imported(sarissa, engine, connection, location, source):
    def run(*options):
        if options:
            sarissa("import", location, source, *options)
        else:
            with connect(location.parent) as local:
                local.import_table(location.name, source)
        return connection.table(location.name)

    return run


def assert_holds(table, columns):
    """The table has the plain values, and none of the metadata that chose their layout."""
    rows = table.scan(list(columns)).read_all()
    assert rows.schema.equals(pa.schema({name: column.expected.type for name, column in columns.items()}))
    assert not [field.metadata for field in rows.schema if "lance" in str(field.metadata)]
    assert rows.to_pydict() == {name: column.expected.to_pylist() for name, column in columns.items()}


def test_a_blob_after_an_empty_one_is_read_from_a_pylance_2_0_file(imported, source):
    columns = {"b": plain(pa.array([b"aa", b"", b"cc", b"dd"], pa.large_binary()), BLOB_V1)}
    lance.write_dataset(given_table(columns), source, data_storage_version="2.0")

    assert_holds(imported(), columns)


@pytest.mark.parametrize(
    "values",
    [
        pa.array([[None] * 128] * 3, pa.list_(pa.float32(), 128)),
        pa.array([{"texts": ["x" * 600, None]}, None, {"texts": None}, {"texts": []}, {"texts": ["y" * 600]}]),
    ],
    ids=["vectors of null items", "a null struct around wide strings"],
)
def test_what_lance_7_misreads_is_read_and_compacted(lancedb, imported, source, values):
    lancedb.write(given_table({"c": plain(values)}), source)
    lancedb.append(given_table({"c": plain(values)}), source)
    twice = {"c": plain(pa.concat_arrays([values, values]))}

    table = imported()

    assert_holds(table, twice)
    table.compact()
    assert_holds(table, twice)


def test_blobs_maps_dictionaries_offsets_and_json_go_there_and_back(sarissa, lancedb, imported, location, source, out):
    lancedb.write(given_table(COLUMNS), source)
    table = imported()
    assert_holds(table, COLUMNS)

    def assert_exported_as_imported():
        assert lancedb.read_blobs(out, "blob").to_pylist() == IMAGES.to_pylist()
        for name in COLUMNS:
            assert lancedb.read(out, name).equals(lancedb.read(source, name))

    untouched = sarissa("export", location, out)
    assert (untouched["files_written"], untouched["warnings"]) == (0, [])
    assert_exported_as_imported()

    table.backfill(
        [pa.field("twice", pa.int64())],
        lambda batch: {"twice": [2 * i for i in batch["id"].to_pylist()]},
        inputs=["id"],
    )
    backfilled = sarissa("export", location, out)
    assert backfilled["files_written"] == 0
    assert "files of several versions" in backfilled["warnings"][0]
    assert_exported_as_imported()
    assert lancedb.read(out, "twice").to_pylist() == [0, 2, 4]

    table.append(table.scan().read_all())
    appended = sarissa("export", location, out)
    assert [warning.split("'")[1] for warning in appended["warnings"][:-1]] == list(COLUMNS)
    for name, column in COLUMNS.items():
        assert lancedb.read(out, name).to_pylist() == 2 * as_exported(column.expected)

    lancedb.call(out, "delete", "id = 1")
    lancedb.call(out, "optimize")
    assert lancedb.read(out, "blob").to_pylist() == 2 * IMAGES.take([0, 2]).to_pylist()


def as_exported(values):
    """Only a map's values look different."""
    if values.type != MAP:
        return values.to_pylist()
    return [row and [{"key": key, "value": value} for key, value in row] for row in values.to_pylist()]


def test_every_type_of_a_table_is_read_from_its_export_or_warned_of(sarissa, lancedb, connection, location, out):
    tensor = pa.fixed_shape_tensor(pa.float32(), [1, 2])
    flags = pa.fixed_shape_tensor(pa.bool_(), [25, 25])
    unchanged = {"tensor": pa.ExtensionArray.from_storage(tensor, pa.array([[1, 2], None, [3, 4]], VECTOR))}
    changed = {
        "map": MAPS,
        "json": DOCUMENTS,
        "pairs": pa.array([["a", None], None, ["c", "d"]], pa.list_(pa.string(), 2)),
        "points": pa.array([[{"x": 1}], None, [None]], pa.list_(pa.struct([("x", pa.int8())]), 1)),
        "mask": pa.ExtensionArray.from_storage(
            flags, pa.array([[True] * 625, None, [False] * 625], flags.storage_type)
        ),
        "vectors": COLUMNS["vectors"].expected,
    }
    connection.create_table(location.name, pa.table({**unchanged, **changed}))

    report = sarissa("export", location, out)

    assert [warning.split("'")[1] for warning in report["warnings"]] == list(changed)
    assert "JSON as plain strings" in report["warnings"][1]
    for name, values in {**unchanged, **changed}.items():
        assert lancedb.read(out, name).to_pylist() == as_exported(values)
        assert lance.dataset(out).to_table([name])[name].to_pylist() == as_exported(values)


def test_a_column_beside_2_0_files_is_written_in_that_version(sarissa, lancedb, imported, location, source, out):
    lance.write_dataset(given_table({"image": plain(IMAGES)}), source, data_storage_version="2.0")
    imported().backfill(
        [pa.field("ids", pa.list_(pa.int64()))], lambda batch: {"ids": [[], None, [1, None]]}, inputs=["id"]
    )

    report = sarissa("export", location, out)

    assert (report["files_written"], report["warnings"]) == (1, [])
    assert report["bytes_written"] < 10_000
    dataset = lance.dataset(out)
    dataset.validate()
    assert dataset.data_storage_version == "2.0"
    assert dataset.to_table(["ids"])["ids"].to_pylist() == [[], None, [1, None]]
    assert lancedb.read(out, "ids").to_pylist() == [[], None, [1, None]]
    assert dataset.to_table(["image"])["image"].to_pylist() == IMAGES.to_pylist()


def test_an_external_blob_is_never_fetched(lancedb, imported, source, tmp_path):
    (tmp_path / "outside").write_bytes(b"not the dataset's")
    schema = pa.schema([("id", pa.int64()), pa.field("b", BLOB_V2_TYPE, metadata=BLOB_V2)])
    lancedb.write(pa.table([[0], [{"data": b"inside"}]], schema=schema), source)
    lancedb.append(pa.table([[1], [{"uri": (tmp_path / "outside").as_uri()}]], schema=schema), source)

    table = imported()

    assert table.take([0]).to_pylist() == [{"id": 0, "b": b"inside"}]
    with pytest.raises(SarissaError, match="(?i)external"):
        table.take([1])


def test_chosen_columns_follow_a_history_of_lancedb(lancedb, imported, source):
    lancedb.write(given_table(COLUMNS), source)
    lancedb.append(given_table(COLUMNS), source)
    lancedb.call(source, "addColumns", [{"name": "next", "valueSql": "id + 1"}])
    lancedb.call(source, "delete", "id = 1")
    lancedb.call(source, "createIndex", "id")
    lancedb.call(source, "optimize")
    lancedb.call(source, "dropColumns", ["packed", "map"])
    lancedb.call(source, "alterColumns", [{"path": "blob", "rename": "image"}])

    rows = imported("--columns", "next,image,json").scan().read_all()

    assert rows.column_names == ["next", "image", "json"]
    assert rows.to_pylist() == 2 * [
        {"next": i + 1, "image": IMAGES[i].as_py(), "json": DOCUMENTS[i].as_py()} for i in (0, 2)
    ]


def test_a_packed_struct_that_has_lost_a_field_is_refused(sarissa, lancedb, location, source):
    lancedb.write(given_table({"p": plain(pa.array([{"x": 1, "y": 2, "z": 3}]), PACKED)}), source)
    lancedb.call(source, "dropColumns", ["p.x"])

    assert "Column 'p' has a packed struct" in sarissa.error("import", location, source)


def test_a_legacy_dataset_is_copied(sarissa, imported, location, source):
    words = pa.array(["b", "a", "b"])
    columns = {
        "a text": plain(pa.array(["a", None, "é"])),
        "dictionary": Column(words.dictionary_encode(), words),
        "struct": plain(
            pa.array([{"tokens": [1, 2], "ok": True}, {"tokens": [], "ok": False}, {"tokens": [3], "ok": True}])
        ),
        "vector": plain(pa.array([[1, 2], [3, 4], [5, 6]], VECTOR)),
    }
    lance.write_dataset(given_table(columns), source, data_storage_version="legacy", max_rows_per_file=2)

    assert "--copy" in sarissa.error("import", location, source)
    assert_holds(imported("--copy"), columns)
