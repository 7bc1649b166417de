"""Every value from Python is stored exactly, on its own row, or refused."""

import collections
import datetime
import random
import uuid
from decimal import Decimal
from fractions import Fraction
from math import nan

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from random_values import SCALARS, comparable, random_columns, random_value

import sarissa
from sarissa import InvalidInputError, _exact, _rows

NAIVE = datetime.datetime(2024, 1, 1)
AWARE = NAIVE.replace(tzinfo=datetime.timezone.utc)
FINE = pd.Timestamp("2024-01-01 00:00:00.000000001")
POINT = pa.struct([("x", pa.int64()), ("y", pa.int64())])
Turned = collections.namedtuple("Turned", "y x")


def create(connection, data):
    return connection.create_table(uuid.uuid4().hex, data)


def stored(table, *columns):
    return comparable(table.scan(columns or None).read_all().to_pydict())


def converted(values, kind=None):
    schema, batches = _rows.source({"x": values}, lambda: pa.schema([("x", kind)] if kind else []))
    return pa.Table.from_batches(batches, schema)["x"]


def without_nan(columns):
    return {name: [None if value != value else value for value in values] for name, values in columns.items()}


def rows_of(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def as_objects(columns):
    return pd.DataFrame({name: pd.Series(values, dtype=object) for name, values in columns.items()})


def in_pieces(data, rows):
    return (data[start : start + 7] for start in range(0, rows, 7))


def test_random_values_come_back_from_every_library(connection):
    schema, columns = random_columns(0)
    arrow = pa.table(columns, schema)
    scalars = {name: list(arrow[name]) for name in columns}
    typed, frame = pl.from_arrow(arrow), as_objects(columns)
    kept = [columns, rows_of(columns), iter(rows_of(columns)), scalars, typed, typed.lazy(), in_pieces(typed, 30)]
    kept += [arrow.to_pandas(types_mapper=pd.ArrowDtype), in_pieces(arrow, 30)]
    table = create(connection, schema)
    for data in [*kept, frame, in_pieces(frame, 30)]:
        table.append(data)

    missing = without_nan(columns)
    assert stored(table) == comparable({name: columns[name] * len(kept) + missing[name] * 2 for name in columns})
    assert stored(create(connection, columns)) == comparable(columns)


@pytest.mark.parametrize("seed", range(10, 16))
def test_random_values_are_kept_with_or_without_a_type(seed):
    schema, columns = random_columns(seed, rows=12)
    for name, values in columns.items():
        kind = schema.field(name).type
        for given in (values, pl.from_arrow(pa.array(values, kind))):
            assert comparable(converted(given).to_pylist()) == comparable(values), kind
            cast = _exact.cast(converted(given, kind).combine_chunks()[1:], kind)
            assert cast.type == kind and comparable(cast.to_pylist()) == comparable(values[1:]), kind


def test_random_values_come_back_from_a_merge_a_job_and_a_backfill(connection):
    schema, columns = random_columns(2, nested=6)
    ids = list(range(30))
    table = create(connection, pa.schema([("id", pa.int64()), *schema]))
    table.append({"id": ids})
    table.merge(iter(rows_of({"id": ids, **columns})), on="id")
    job = table.begin_job("j", [field.with_name(f"j{field.name}") for field in schema], inputs=["id"])
    job.stage(list(job.pending()), as_objects(columns).add_prefix("j"))
    job.publish()
    table.backfill([f"b{name}" for name in columns], lambda batch: tuple(columns.values()), inputs=["id"])

    expected = {"id": ids, **columns, **{f"b{name}": values for name, values in columns.items()}}
    assert stored(table) == comparable(expected | {f"j{name}": v for name, v in without_nan(columns).items()})


@pytest.mark.parametrize("seed", range(3))
def test_random_arrays_keep_their_values_in_any_layout(seed):
    rng = random.Random(seed)
    for dtype in ["?", "i1", ">i4", "u8", "f2", ">f4", "f8", "U30", "S30", "M8[D]", "M8[us]", ">m8[us]"]:
        native = np.dtype(dtype).newbyteorder("=")
        kind = {"U": pa.string(), "S": pa.binary()}.get(native.kind) or pa.from_numpy_dtype(native)
        array = np.array([random_value(rng, kind, 0) for _ in range(24)], dtype)
        masked = np.ma.array(array, mask=[i > 0 and rng.random() < 0.3 for i in range(24)])
        records = np.rec.fromarrays([array, array[::-1]], names="a,b")
        for given in (array, array[::-3], array.reshape(2, 3, 4).T, masked, masked.reshape(6, 4)):
            for values in (given, list(given)):
                assert comparable(converted(values).to_pylist()) == comparable(given.tolist()), dtype
        for values in (records, list(records)):
            fields = [dict(zip("ab", row, strict=True)) for row in records.tolist()]
            assert comparable(converted(values).to_pylist()) == comparable(fields), dtype
        series = pd.Series(array.astype(native))
        for values in (series, series.array, series if "f" in dtype else series.astype("category")):
            expected = comparable(without_nan({"x": values.tolist()})["x"])
            assert comparable(converted(values).to_pylist()) == expected, dtype


def test_the_cast_of_a_stream_agrees_with_that_of_the_table(connection):
    numbers = [kind for kind in SCALARS if _exact._family(kind) == "number"] + [pa.float16()]
    times = [pa.date32(), pa.timestamp("s"), pa.timestamp("ns"), pa.timestamp("ms", "UTC"), pa.duration("s")]
    others = [pa.bool_(), pa.large_string(), pa.binary(2), pa.time32("ms"), pa.list_(pa.int8(), 2), POINT]
    kinds = numbers + times + others
    table = create(connection, pa.schema((f"c{i}", kind) for i, kind in enumerate(kinds)))
    rng = random.Random(0)
    given = [pa.array([random_value(rng, kind, 0)], kind) for kind in SCALARS * 6]
    given += map(pa.array, [[NAIVE], [AWARE], [2**53 + 1], [2.0**63], [-1], [0.1], ["1"], [[1, 2], None], [{"y": 1}]])
    given += map(pa.array, [[Decimal("2.5")], [Decimal(7)], [[1]], [{"z": 1}], [datetime.datetime(9999, 1, 1)]])
    taken, refused = {name: [] for name in table.schema.names}, []
    for array in given:
        for name, kind in zip(taken, kinds, strict=True):
            try:
                taken[name].append(_exact.cast(array, kind))
            except _exact.REFUSALS:
                if _exact._family(kind) == _exact._family(array.type):
                    refused.append((name, array))
            else:
                assert same_values(taken[name][-1].to_pylist(), array.to_pylist()), (array, kind)

    assert all(taken[name] for name in table.schema.names[: len(numbers) + 4])
    for name, array in rng.sample(refused, 40):
        with pytest.raises(InvalidInputError, match=f"Column '{name}"):
            table.append(pa.table({name: array}))


def same_values(one, other):
    def plain(value):
        if type(value) is datetime.date:
            return datetime.datetime.combine(value, datetime.time())
        if isinstance(value, dict):
            return {key: member for key, member in value.items() if member is not None}
        if isinstance(value, float | np.floating):
            return "nan" if value != value else Fraction(float(value)) if value % 1 == 0 else Decimal(str(float(value)))
        return value

    with np.errstate(invalid="ignore"):
        return list(map(plain, one)) == list(map(plain, other))


KEPT = [
    (pd.Series([[1, nan, 2], nan, np.array([nan])]), None, [[1, nan, 2], None, [nan]]),
    (pd.Series([np.array([1, nan]), None]), pa.list_(pa.float32(), 2), [[1, nan], None]),
    (pd.Series([{"a": nan, "b": pd.NA}, {"a": 1.0, "b": 1}]), None, [{"a": nan, "b": None}, {"a": 1, "b": 1}]),
    (pd.Series([nan, nan]), pa.string(), [None, None]),
    (pd.array([2**60 + 1, None], "Int64"), None, [2**60 + 1, None]),
    (pd.Series(pd.arrays.SparseArray([1, 0])), None, [1, 0]),
    (pd.Series([FINE, pd.NaT]).dt.tz_localize("UTC"), None, [FINE.tz_localize("UTC"), None]),
    ([pd.array([2**60 + 1, None], "Int64"), pl.Series([2**60 + 1, None])], None, [[2**60 + 1, None]] * 2),
    ([{"at": FINE}, {"at": NAIVE}], None, [{"at": FINE}, {"at": NAIVE}]),
    ([pd.Timedelta(-1), datetime.timedelta(1)], None, [pd.Timedelta(-1), pd.Timedelta(days=1)]),
    ([NAIVE.date(), NAIVE.replace(hour=1)], None, [NAIVE, NAIVE.replace(hour=1)]),
    ([np.datetime64("2024-01"), np.datetime64("NaT"), FINE.asm8], None, [NAIVE, None, FINE]),
    (np.array([1], "M8[10s]"), None, [datetime.datetime(1970, 1, 1, 0, 0, 10)]),
    (np.array([2], "m8[D]"), pa.duration("s"), [datetime.timedelta(2)]),
    ([np.float16(1.5), 2], None, [1.5, 2]),
    ([np.uint64(2**64 - 1), np.int8(1)], None, [2**64 - 1, 1]),
    ([2**60 + 1, 2.0], pa.int64(), [2**60 + 1, 2]),
    ([2**70, -1], None, [2**70, -1]),
    ([Decimal("0.1"), 0.2, 3], pa.decimal128(5, 2), [Decimal("0.1"), Decimal("0.2"), 3]),
    ([Decimal("0.1"), Decimal(2) ** -20], pa.float32(), [np.float32(0.1), 2**-20]),
    (np.array([0.1, 2**-20], "f4"), pa.decimal128(21, 20), [Decimal("0.1"), Decimal(2) ** -20]),
    ([1700000000], pa.timestamp("s"), [datetime.datetime(2023, 11, 14, 22, 13, 20)]),
    ([uuid.UUID(int=1)], None, [uuid.UUID(int=1)]),
    ([Turned(y=1, x=2)], POINT, [{"x": 2, "y": 1}]),
    ([[["a", 1]], {"b": 2}, None], pa.map_(pa.string(), pa.int8()), [[("a", 1)], [("b", 2)], None]),
    ([None, {"x": 1}], pa.struct([pa.field("x", pa.int8(), False)]), [None, {"x": 1}]),
    ([np.ones((2, 1), "f4"), np.ones((1, 1), "f4")], None, [[[1], [1]], [[1]]]),
    ([np.array([]), ["a"]], None, [[], ["a"]]),
    (np.ones((1, 2, 1)), None, [[[1], [1]]]),
    (np.ones((2, 0)), pa.list_(pa.int8()), [[], []]),
    (pl.Series(["a", None], dtype=pl.Categorical), None, ["a", None]),
    (pl.Series([["a"], None], dtype=pl.List(pl.Enum(["a"]))), None, [["a"], None]),
    (pl.Series([uuid.UUID(int=1)], dtype=pl.Object), None, [uuid.UUID(int=1)]),
    (pl.Series([2**100], dtype=pl.Int128), None, [2**100]),
    (pa.array([Decimal("-1.5"), None], pa.decimal32(5, 2)), None, [Decimal("-1.5"), None]),
    (pa.array([[Decimal("1.5")]], pa.list_(pa.decimal64(12, 2))), None, [[Decimal("1.5")]]),
    (np.array([1]), pa.int32(), [1]),
    (pd.Series([NAIVE]), pa.timestamp("us"), [NAIVE]),
    (pa.array(["a"], pa.large_string()), pa.string(), ["a"]),
]


@pytest.mark.parametrize("streamed", [False, True])
def test_values_that_pyarrow_would_change_or_refuse_are_kept(connection, streamed):
    """Those with no type make their own columns."""
    given = {f"c{i}": values for i, (values, _, _) in enumerate(KEPT)}
    kinds = [kind or converted(values).type for values, kind, _ in KEPT]
    table = create(connection, pa.schema(zip(given, kinds, strict=True)))
    for name, values in given.items():
        table.append(iter([{name: values}]) if streamed else {name: values})

    rows, start = table.scan().read_all(), 0
    for name, (_, _, expected) in zip(given, KEPT, strict=True):
        assert comparable(rows[name][start : start + len(expected)].to_pylist()) == comparable(expected), given[name]
        start += len(expected)


@pytest.mark.parametrize(
    ("values", "kind", "message"),
    [
        ([["sport"], "news"], None, "a str is not a list"),
        ([["sport"], "news"], pa.list_(pa.string()), "a str is not a list"),
        ([[1], b"ab"], pa.list_(pa.int64()), "a bytes is not a list"),
        ([pd.DataFrame({"a": [1]})], pa.list_(pa.string()), "a DataFrame is not a list"),
        ([["xa", "yb"]], POINT, "a list is not a struct"),
        ([[("x", 1), ("x", 2)]], POINT, "a key twice"),
        ([{1: 2}], None, "no field for the key 1"),
        ([NAIVE, AWARE], None, "mix aware datetimes and naive datetimes"),
        (pd.Series([AWARE, NAIVE], dtype="category"), None, "mix aware"),
        ([{"at": [AWARE, NAIVE]}], None, "mix aware"),
        ([AWARE.timetz()], None, "has a time zone"),
        ([NAIVE, 1], None, "mix datetime and int"),
        ([FINE, datetime.datetime(9999, 1, 1)], None, "beyond the range"),
        (np.array([2**33], "M8[D]"), None, "8589934592"),
        (np.array([1], "m8[M]"), None, "no whole number of nanoseconds"),
        ([1700000000.75], pa.timestamp("s"), "a float is not a time"),
        ([Decimal("1.5")], pa.timestamp("s"), "a Decimal is not a time"),
        ([1.5, True], None, "mix bool and float"),
        (["a", b"b"], None, "mix bytes and str"),
        ([2**53 + 1, 0.5], None, "9007199254740993 would become"),
        ([2**24 + 1, 0.5], pa.float32(), "16777217 would become"),
        ([Fraction(1, 3)], None, "no float64"),
        ([Decimal("NaN")], None, "no decimal is NaN"),
        ([1j], None, "class complex"),
        (pl.Series([object()]), None, "class object"),
        (np.float32(1), None, "takes an array"),
        *((values, None, "do not show its type") for values in ([None], [], [[]], [{}], [{"a": None}])),
        *((series, None, "do not show its type") for series in (pd.Series([None]), pl.Series([[]]))),
    ],
)
def test_values_that_would_change_are_refused_with_their_column(values, kind, message):
    with pytest.raises(InvalidInputError, match=f"'x'.*{message}"):
        converted(values, kind)


def test_a_python_float_is_rounded_to_the_nearest():
    values = [random.Random(i).uniform(-9, 9) for i in range(500)] + [1 + 2.0**-11 + 2.0**-40]
    for kind in (pa.float16(), pa.float32()):
        assert converted(values, kind).to_pylist() == np.array(values).astype(kind.to_pandas_dtype()).tolist()


def test_columns_with_no_values_fit_any_type_but_make_no_column(connection, make_table):
    table = make_table(1)
    for empty in (pd.DataFrame(), pd.DataFrame({"text": []}), pl.DataFrame({"id": []}), {}, iter(())):
        assert table.append(empty).rows == 0
    table.append(pa.table({"id": [1], "text": pa.nulls(1, pa.float64())}))
    with pytest.raises(InvalidInputError, match="'new' do not show its type"):
        table.merge({"id": [0], "new": [None]}, on="id", add_columns=True)
    with pytest.raises(InvalidInputError, match="'tags' do not show its type"):
        connection.create_table("never", [{"id": 1, "tags": []}])
    table.backfill(pa.field("price", pa.decimal32(5, 2)), lambda batch: batch["id"], inputs=["id"])

    assert stored(table) == {"id": [0, 1], "text": ["row 0", None], "price": [0, 1]}
    assert "never" not in connection.tables()


def test_the_first_results_of_a_function_are_joined_exactly(make_table):
    table = make_table(70, 70)
    exact = Decimal("0.12345678901234567890123")
    table.backfill("x", lambda batch: [exact if i < 64 else 0.5 for i in batch["id"].to_pylist()], inputs=["id"])
    assert stored(table, "x") == {"x": [exact] * 64 + [0.5] * 6}


@pytest.mark.parametrize("ids", [[30, 10, 20], [2, 0, 1]])
def test_a_series_goes_to_its_own_rows_or_is_refused(connection, ids):
    table = create(connection, {"id": ids, "n": [3, 1, 2]})
    job = table.begin_job("j", pa.field("out", pa.int64()), inputs=["id", "n"])
    tasks = list(job.pending())
    frame = job.read(tasks).read_pandas()
    reordered = [
        lambda rows: rows.set_index("id")["n"].sort_values(),
        lambda rows: rows.groupby(["id", "n"])["n"].sum(),
        lambda rows: rows.groupby(rows["id"] * 2)["n"].sum(),
        lambda rows: rows["n"].sort_values(),
        lambda rows: pd.Series(rows["n"].to_numpy(), index=rows["id"].to_numpy()).sort_values(ascending=False),
    ]
    for function in reordered:
        with pytest.raises(InvalidInputError, match="'out' whose index does not follow"):
            job.stage(tasks, {"out": function(frame)})
    for data in (frame.sort_values("n")[["n"]].set_axis(["out"], axis=1), iter([{"out": frame["n"].sort_values()}])):
        with pytest.raises(InvalidInputError, match="does not follow"):
            job.stage(tasks, data)
    with pytest.raises(sarissa.FunctionFailedError, match="does not follow"):
        table.backfill("wrong", lambda batch: reordered[0](batch.to_pandas()), inputs=["id", "n"])
    with pytest.raises(InvalidInputError, match="indexes are in different orders"):
        table.append({"id": frame["id"], "n": frame["n"].sort_values()})

    job.stage(tasks, {"out": frame.set_index("id")["n"]})
    job.publish()

    def in_order(batch):
        rows = batch.to_pandas()
        by_id = rows.set_index("id")["n"]
        pieces = pd.concat([pd.Series([n]) for n in rows["n"]])
        return by_id.sort_index().loc[rows["id"]], rows.set_index(["id", "n"], drop=False)["n"], pieces

    table.backfill(["a", "b", "c"], in_order, inputs=["id", "n"])
    assert stored(table, "out", "a", "b", "c") == dict.fromkeys(["out", "a", "b", "c"], [3, 1, 2])
