"""Column types, exact casts and the size of batches, through the package and the command."""

import datetime
import decimal
import uuid

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from conftest import TOKEN
from pyarrow import flight

import sarissa

ONE = sarissa.Threads(1)
ID = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")
TENSOR = pa.fixed_shape_tensor(pa.float32(), [2, 3])
COUNTS = pa.map_(pa.string(), pa.int32())


class Celsius(pa.ExtensionType):
    def __init__(self):
        super().__init__(pa.float64(), "test.celsius")

    def __arrow_ext_serialize__(self):
        return b'{"scale": "C"}'

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type, serialized):
        return cls()


pa.register_extension_type(Celsius())


def extended(kind, values):
    return pa.ExtensionArray.from_storage(kind, pa.array(values, kind.storage_type))


def kept():
    """Columns that come back as they went in."""
    ids = extended(pa.uuid(), [ID.bytes, None, bytes(16)])
    return pa.table(
        {
            "id": [0, 1, 2],
            "counts": pa.array([[("a", 1), ("b", None)], None, []], COUNTS),
            "deep": pa.array([[[(1, ["x"])]], [None], []], pa.list_(pa.map_(pa.int8(), pa.list_(pa.string())))),
            "tensor": extended(TENSOR, [[0.0, 1, 2, 3, 4, 5], [1] * 6, [0.5] * 6]),
            "vectors": pa.array([[[1, 2]], [[None, None]], [[3, None]]], pa.list_(pa.list_(pa.int8(), 2), 1)),
            "uuid": ids,
            "ids": pa.ListArray.from_arrays([0, 2, 2, 3], ids),
            "json": extended(pa.json_(), ['{"a": 1}', None, "[]"]),
            "own": extended(Celsius(), [36.6, None, -40.0]),
            "at": pa.array([0, None, 10**15], pa.timestamp("us", "+05:30")),
        }
    )


def encoded():
    """Columns that come back as their plain values, and those values."""
    words = pa.array(["a long word, beyond twelve bytes", None, "b"])
    columns = {
        "dictionary": (words.dictionary_encode(), words),
        "view": (words.cast(pa.string_view()), words),
        "both": (
            pa.DictionaryArray.from_arrays(pa.array([0, None, 2], pa.uint8()), words.cast(pa.string_view())),
            words,
        ),
        "runs": (pc.run_end_encode(pa.array([7, 7, None])), pa.array([7, 7, None])),
        "list_view": (
            pa.array([[1, 2], None, [3]], pa.list_view(pa.int8())),
            pa.array([[1, 2], None, [3]], pa.list_(pa.int8())),
        ),
    }
    offsets = pa.array([0, 2, 2, 3], pa.int32())
    columns["nested"] = tuple(
        pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays([values], ["word"]))
        for values in columns["dictionary"]
    )
    columns["in_vector"] = tuple(pa.FixedSizeListArray.from_arrays(values, 1) for values in columns["dictionary"])
    columns["in_map"] = tuple(
        pa.MapArray.from_arrays(offsets, pa.array([1, 2, 3]), values) for values in columns["dictionary"]
    )
    return tuple(pa.table({name: pair[side] for name, pair in columns.items()}) for side in (0, 1))


def create(connection, data, **options):
    return connection.create_table(uuid.uuid4().hex, data, **options)


def test_maps_and_extension_types_come_back_as_they_went_in(connection):
    table = create(connection, kept(), rows_per_fragment=2)
    table.append(kept())
    table.backfill(["counts2", "tensor2"], lambda batch: tuple(batch.columns), inputs=["counts", "tensor"])
    table.compact()

    both = pa.concat_tables([kept(), kept()])
    assert table.scan(kept().column_names).read_all().equals(both)
    assert table.scan(["counts2", "tensor2"]).read_all().columns == [both["counts"], both["tensor"]]
    assert table.count("counts IS NULL") == 2
    assert table.count(f"uuid = '{ID}'") == table.count(f"uuid IN ('{str(ID).upper()}', X'00')") == 2
    for wrong, message in [("counts = 1", "values with no order"), ("uuid = '0011'", "holds UUIDs")]:
        with pytest.raises(sarissa.InvalidInputError, match=message):
            table.count(wrong)


def test_metadata_that_is_not_text_is_refused_by_its_column(connection):
    item = pa.field("item", pa.int8(), metadata={"pickled": b"\x80\x04"})
    with pytest.raises(sarissa.InvalidInputError, match="metadata of column 'x' is not UTF-8"):
        create(connection, pa.schema([("x", pa.list_(item))]))


def test_encodings_are_stored_as_their_values(connection):
    given, plain = encoded()
    table = create(connection, given)
    table.append(given.slice(1))

    assert table.scan().read_all().equals(pa.concat_tables([plain, plain.slice(1)]))
    assert create(connection, given.schema).schema == plain.schema
    assert table.begin_job("j", [given.schema.field("dictionary").with_name("new")]).outputs.types == [pa.string()]


def test_any_flight_client_may_send_dictionaries_and_replace_them(server, connection):
    given, plain = encoded()
    table = create(connection, plain.schema)
    second = given.set_column(0, "dictionary", pa.array(["x", "y", "x"]).dictionary_encode())
    options = flight.FlightCallOptions(headers=[(b"authorization", f"Bearer {TOKEN}".encode())])
    with flight.connect(server.uri) as client:
        writer, replies = client.do_put(flight.FlightDescriptor.for_path(table.name), given.schema, options)
        writer.write_table(given)
        writer.write_with_metadata(second.combine_chunks().to_batches()[0], b"end")
        writer.done_writing()
        replies.read()
        writer.close()

    expected = pa.concat_tables([plain, plain.set_column(0, "dictionary", pa.array(["x", "y", "x"]))])
    assert table.scan().read_all().equals(expected)


def test_an_addition_to_a_dictionary_is_not_taken_for_all_of_it(server, connection):
    table = create(connection, pa.schema([("word", pa.string())]))
    batches = [pa.record_batch({"word": pa.DictionaryArray.from_arrays([0], words)}) for words in (["a"], ["a", "b"])]
    options = flight.FlightCallOptions(
        headers=[(b"authorization", f"Bearer {TOKEN}".encode())],
        write_options=pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True),
    )
    with flight.connect(server.uri) as client, pytest.raises(pa.ArrowInvalid, match="adds to a dictionary"):
        writer, _ = client.do_put(flight.FlightDescriptor.for_path(table.name), batches[0].schema, options)
        writer.write_table(pa.Table.from_batches(batches))
        writer.close()

    assert table.count() == 0


def test_the_command_keeps_these_types_in_files(sarissa, tmp_path):
    given, plain = encoded()
    for name in given.column_names:
        given = given.rename_columns({name: f"e_{name}"})
    everything = pa.table(kept().columns + given.columns, kept().column_names + given.column_names)
    with pa.ipc.new_file(tmp_path / "in.arrow", everything.schema) as writer:
        writer.write_table(everything)
    pq.write_table(kept().append_column("e_dictionary", given["e_dictionary"]), tmp_path / "in.parquet")

    sarissa("create", tmp_path / "a", tmp_path / "in.arrow")
    sarissa("create", tmp_path / "p", tmp_path / "in.parquet")

    assert sarissa.scan(tmp_path / "a").columns == kept().columns + plain.columns
    assert sarissa.scan(tmp_path / "p").columns == [*kept().columns, plain["dictionary"]]

    sarissa("update", tmp_path / "a", "--set", "counts = map(['hour'], [hour(\"at\") + id])", "--where", "id = 0")
    assert sarissa.scan(tmp_path / "a")["counts"].to_pylist() == [[("hour", 0)], None, []]
    refused = sarissa.run(
        "update", tmp_path / "a", "--set", "counts = map(['x'], [id / 4])", "--where", "true", status=2
    )
    assert b"0.25 does not fit INTEGER exactly" in refused.stderr and b"in row 1" in refused.stderr


def test_typed_values_are_cast_exactly_or_refused_with_their_row(connection):
    point = pa.struct([("x", pa.float32()), ("y", pa.int16()), ("note", pa.string())])
    table = create(connection, pa.schema([("n", pa.int32()), ("point", point), ("v", pa.list_(pa.float32(), 2))]))
    rows = {"n": [1.0, 2.0], "point": [{"y": 1, "x": 0.5}, None], "v": [[1, 2], None]}

    table.append(pa.table(rows))
    for column, value, message in [
        ("n", 2.0**31, r"'n' is int32, and cannot hold 2.147483648E9 exactly, in row 2"),
        ("point", {"y": 1, "x": 0.1}, r"'point.x' is float32, and cannot hold 0.1 exactly, in row 2"),
        ("v", [1], r"cannot hold a list of 1 item exactly, in row 2"),
    ]:
        with pytest.raises(sarissa.InvalidInputError, match=message):
            table.append(pa.table({column: [*rows[column], value]}).to_batches(max_chunksize=1))

    assert table.scan().read_all().to_pydict() == {**rows, "point": [{"x": 0.5, "y": 1, "note": None}, None]}


@pytest.mark.parametrize(
    ("kind", "values", "stored"),
    [
        (COUNTS, [{"a": 1}, [("b", 2), ("b", 3)], None], [[("a", 1)], [("b", 2), ("b", 3)], None]),
        (pa.uuid(), [ID, None], [ID, None]),
        (TENSOR, np.arange(6, dtype=np.float32).reshape(1, 2, 3), [[0, 1, 2, 3, 4, 5]]),
        (TENSOR, [np.arange(6).reshape(2, 3), None], [[0, 1, 2, 3, 4, 5], None]),
        (pa.list_(pa.list_(pa.float32())), [np.full((2, 1), 0.1), []], [[[np.float32(0.1)]] * 2, []]),
        (pa.list_(pa.list_(pa.float32())), np.ones((1, 2, 1), np.float32), [[[1], [1]]]),
        (pa.uint64(), [2**64 - 1, None], [2**64 - 1, None]),
        (pa.int8(), [2.0, 3], [2, 3]),
        (pa.decimal128(5, 2), [decimal.Decimal("1.5"), 2], [decimal.Decimal("1.5"), 2]),
        (pa.timestamp("s"), [datetime.date(2024, 1, 2)], [datetime.datetime(2024, 1, 2)]),
        (
            pa.struct([("a", pa.int8()), ("b", pa.string())]),
            [(1, "x"), {"b": "y"}],
            [{"a": 1, "b": "x"}, {"a": None, "b": "y"}],
        ),
    ],
)
def test_objects_take_the_type_of_their_column(connection, kind, values, stored):
    table = create(connection, pa.schema([("x", kind)]))
    table.append({"x": values})
    assert table.scan().read_all()["x"].to_pylist() == stored


def test_a_tensor_of_another_shape_is_refused(connection):
    table = create(connection, pa.schema([("x", TENSOR)]))
    turned = np.ones((1, 3, 2), np.float32)
    for values in (turned, list(turned), pa.FixedShapeTensorArray.from_numpy_ndarray(turned)):
        with pytest.raises(sarissa.InvalidInputError, match=r"\[3, ?2\]"):
            table.append({"x": values})


def test_each_batch_of_a_function_may_have_its_own_types(make_table):
    table = make_table(20)
    kinds = [pa.int8(), pa.float64(), pa.decimal128(30, 3), pa.uint64()]

    def vary(batch):
        first = batch["id"][0].as_py()
        return pa.nulls(2) if first == 4 else batch["id"].cast(kinds[first // 2 % 4])

    table.backfill(pa.field("n", pa.int32()), vary, inputs=["id"], batch_size=2, executor=ONE)

    assert table.scan(["n"]).read_all()["n"].to_pylist() == [None if i in (4, 5) else i for i in range(20)]


def test_long_lists_of_lists_come_back_and_survive_a_compaction(connection):
    items = np.random.default_rng(1).random(2000 * 4 * 768, dtype=np.float32)
    vectors = pa.ListArray.from_arrays(range(0, len(items) + 1, 768), items)
    rows = pa.table({"id": range(2000), "patches": pa.ListArray.from_arrays(range(0, len(vectors) + 1, 4), vectors)})
    assert create(connection, rows).scan().read_all().equals(rows)

    table = create(connection, rows.schema)
    for batch in rows.to_batches(100):
        table.append(batch)

    assert table.compact().fragments_removed == 20
    assert table.scan().read_all().sort_by("id").equals(rows)


def test_a_function_gets_batches_bounded_by_their_bytes(connection):
    lengths = [300_000 if i % 50 == 7 else 10 * i for i in range(200)]
    table = create(connection, pa.table({"image": [b"x" * length for length in lengths]}))
    batches = []

    def measure(batch):
        batches.append((batch.num_rows, batch.nbytes))
        return pc.binary_length(batch["image"])

    table.backfill("size", measure, inputs=["image"], batch_bytes=100_000, executor=ONE)

    assert table.scan(["size"]).read_all()["size"].to_pylist() == lengths
    assert all(size <= 100_000 or rows == 1 for rows, size in batches)
    assert len(batches) < 12


def test_batches_shrink_when_results_are_large(make_table):
    table, sizes = make_table(100, 100), []

    def render(batch):
        sizes.append(batch.num_rows)
        return [b"x" * 9_990] * batch.num_rows

    table.backfill(pa.field("image", pa.binary()), render, inputs=["id"], batch_size=40, batch_bytes=100_000)

    assert sizes == [40] + [10] * 6


def test_a_small_dictionary_may_stand_for_much(connection):
    images = pa.DictionaryArray.from_arrays([i % 2 for i in range(80)], [b"a" * (1 << 20), b"b" * (1 << 20)])
    table = create(connection, pa.table({"image": images}))
    assert table.take([78, 79])["image"].to_pylist() == images.dictionary.to_pylist()
